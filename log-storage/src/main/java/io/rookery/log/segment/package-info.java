/** Internal. One stretch of a log: its batches, its sparse indexes, and the cache of open files behind them. */
@NullMarked
package io.rookery.log.segment;

import org.jspecify.annotations.NullMarked;
