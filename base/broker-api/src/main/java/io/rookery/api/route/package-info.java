/** Internal. Takes each request from its connection to its handler. */
@NullMarked
package io.rookery.api.route;

import org.jspecify.annotations.NullMarked;
