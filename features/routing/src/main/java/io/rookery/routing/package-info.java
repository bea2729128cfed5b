/** Routes between topics, delayed delivery and expiry. */
@NullMarked
package io.rookery.routing;

import org.jspecify.annotations.NullMarked;
