/** How the leader of a source partition copies each record to the target exactly once. */
@NullMarked
package io.rookery.routing.delivery;

import org.jspecify.annotations.NullMarked;
