/**
 * Moves a log to another of the broker's directories, by way of a future log that takes its place.
 */
@NullMarked
package io.rookery.log.move;

import org.jspecify.annotations.NullMarked;
