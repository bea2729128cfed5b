/** Takes a transaction's markers to the leaders of its partitions, and writes them there. */
@NullMarked
package io.rookery.coordinator.marker;

import org.jspecify.annotations.NullMarked;
