/** Chooses the brokers for new partitions. */
@NullMarked
package io.rookery.controller.placement;

import org.jspecify.annotations.NullMarked;
