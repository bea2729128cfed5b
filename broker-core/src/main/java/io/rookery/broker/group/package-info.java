/** Internal. Plugs the group coordinator into the broker. */
@NullMarked
package io.rookery.broker.group;

import org.jspecify.annotations.NullMarked;
