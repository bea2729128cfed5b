/** What the healing loop sees of the active controller, and the changes that it may ask for. */
@NullMarked
package io.rookery.controller.healing;

import org.jspecify.annotations.NullMarked;
