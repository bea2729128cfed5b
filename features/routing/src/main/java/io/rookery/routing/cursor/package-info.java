/** How far a route has come in one partition, and the form in which that is stored. */
@NullMarked
package io.rookery.routing.cursor;

import org.jspecify.annotations.NullMarked;
