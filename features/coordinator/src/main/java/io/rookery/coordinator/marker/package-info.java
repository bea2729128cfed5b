/** Internal. Transactions: their coordinator, and what the leaders of partitions do for them. */
@NullMarked
package io.rookery.coordinator.marker;

import org.jspecify.annotations.NullMarked;
