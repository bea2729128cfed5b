/** The loop on the active controller that asks the healing policies what to reassign, and carries that out. */
@NullMarked
package io.rookery.healing.loop;

import org.jspecify.annotations.NullMarked;
