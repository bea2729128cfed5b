/** The records of {@code __consumer_offsets}, and the bytes that consumers exchange through a group. */
@NullMarked
package io.rookery.coordinator.format;

import org.jspecify.annotations.NullMarked;
