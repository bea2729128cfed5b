/** What a coordinator needs from its broker. The way in is {@code group.GroupCoordinator}. */
@NullMarked
package io.rookery.coordinator;

import org.jspecify.annotations.NullMarked;
