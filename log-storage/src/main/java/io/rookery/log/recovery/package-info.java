/**
 * What a start does with {@code log.dirs}: it locks and checks them, loads their logs, and repairs what a crash left.
 */
@NullMarked
package io.rookery.log.recovery;

import org.jspecify.annotations.NullMarked;
