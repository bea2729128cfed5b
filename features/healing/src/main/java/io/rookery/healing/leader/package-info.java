/** Finds out whether this broker is why its writes stall, and if so has its leaderships handed over. */
@NullMarked
package io.rookery.healing.leader;

import org.jspecify.annotations.NullMarked;
