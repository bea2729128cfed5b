/** KIP-848 groups: the broker sets each member a target, and heartbeats move it there. */
@NullMarked
package io.rookery.coordinator.consumer;

import org.jspecify.annotations.NullMarked;
