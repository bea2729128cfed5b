/** The records that wait for their time, in an index on disk that can be made again from the log. */
@NullMarked
package io.rookery.routing.timer;

import org.jspecify.annotations.NullMarked;
