/**
 * All the logs of one broker: it creates, finds and deletes them, and runs their periodic work.
 */
@NullMarked
package io.rookery.log.manager;

import org.jspecify.annotations.NullMarked;
