/** Internal. Takes each request from its connection to its handler. */
@NullMarked
package io.rookery.broker.api;

import org.jspecify.annotations.NullMarked;
