/** Internal. What the two group protocols have in common. */
@NullMarked
package io.rookery.coordinator.membership;

import org.jspecify.annotations.NullMarked;
