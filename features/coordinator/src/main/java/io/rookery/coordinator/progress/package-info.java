/** The progress store: the calls that any broker makes, and the partitions of its topic that serve them. */
@NullMarked
package io.rookery.coordinator.progress;

import org.jspecify.annotations.NullMarked;
