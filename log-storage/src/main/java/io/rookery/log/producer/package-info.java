/**
 * What a log knows of its idempotent and transactional producers, and the snapshots of it.
 */
@NullMarked
package io.rookery.log.producer;

import org.jspecify.annotations.NullMarked;
