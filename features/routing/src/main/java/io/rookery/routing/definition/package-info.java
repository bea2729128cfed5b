/** What a route is to do, as its source topic's settings say. */
@NullMarked
package io.rookery.routing.definition;

import org.jspecify.annotations.NullMarked;
