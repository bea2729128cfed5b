/** Puts each request through the route of its API, and advertises what is served. */
@NullMarked
package io.rookery.broker.router;

import org.jspecify.annotations.NullMarked;
