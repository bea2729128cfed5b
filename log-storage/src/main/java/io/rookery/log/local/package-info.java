/**
 * One partition's open log: its appends, reads, rolls, flushes and truncations.
 *
 * <p>A log has three locks, which are taken in this order:
 *
 * <ol>
 *   <li>The maintenance lock, in {@code LogContext}, is held through slow work on files that exist: syncs, truncation,
 *       deletion.
 *   <li>The roll lock, also there, is held while a segment is created, so that a roll does not wait for maintenance.
 *   <li>The append lock, the monitor of {@code LogState}, is held briefly by appends and recent reads.
 * </ol>
 *
 * <p>A log's locks come before those of its future log. The monitors of the manager, the stray logs, a cleaner, a move
 * and the count of producer ids come before them all. Those of a directory's parts, a segment and the file cache come
 * after them.
 */
@NullMarked
package io.rookery.log.local;

import org.jspecify.annotations.NullMarked;
