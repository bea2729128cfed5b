/** Reassigns partitions to other brokers while they serve. */
@NullMarked
package io.rookery.controller.reassignment;

import org.jspecify.annotations.NullMarked;
