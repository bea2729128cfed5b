/** Serves the reading of records and offsets. */
@NullMarked
package io.rookery.broker.consume;

import org.jspecify.annotations.NullMarked;
