/**
 * One of {@code log.dirs} while the broker runs: whether it is online, its free space, and the deletion of its files.
 */
@NullMarked
package io.rookery.log.directory;

import org.jspecify.annotations.NullMarked;
