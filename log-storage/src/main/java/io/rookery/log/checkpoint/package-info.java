/**
 * Kafka's checkpoint files: the offsets of a directory's logs, a log's leader epochs, and the mark of a clean shutdown.
 */
@NullMarked
package io.rookery.log.checkpoint;

import org.jspecify.annotations.NullMarked;
