/**
 * A log's segments: their batches, their sparse indexes, and the cache of open files behind them.
 */
@NullMarked
package io.rookery.log.segment;

import org.jspecify.annotations.NullMarked;
