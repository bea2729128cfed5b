/** Moves groups and offsets between memory and a partition of the offsets topic. */
@NullMarked
package io.rookery.coordinator.store;

import org.jspecify.annotations.NullMarked;
