/** Internal. The requests with which consumers and followers read a log and find their place in it. */
@NullMarked
package io.rookery.broker.consume;

import org.jspecify.annotations.NullMarked;
