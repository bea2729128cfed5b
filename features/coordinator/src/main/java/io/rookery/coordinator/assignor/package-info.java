/** How the broker shares out partitions in a KIP-848 group. */
@NullMarked
package io.rookery.coordinator.assignor;

import org.jspecify.annotations.NullMarked;
