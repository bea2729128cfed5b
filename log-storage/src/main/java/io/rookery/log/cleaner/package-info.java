/**
 * Removes the records that a topic no longer keeps: whole segments by retention, and replaced keys by compaction.
 */
@NullMarked
package io.rookery.log.cleaner;

import org.jspecify.annotations.NullMarked;
