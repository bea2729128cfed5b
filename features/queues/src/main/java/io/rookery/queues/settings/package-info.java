/** The settings of share groups, and the types of their values. */
@NullMarked
package io.rookery.queues.settings;

import org.jspecify.annotations.NullMarked;
