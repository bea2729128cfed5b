/**
 * The contract of a partition's log, as the rest of the broker sees it: {@link io.rookery.log.Log}, its settings and
 * its results.
 *
 * <p>The packages of this module depend on each other in one direction. From the bottom: {@code segment}, {@code
 * producer}, this one, {@code checkpoint}, {@code directory}, {@code stray}, {@code local}, then {@code cleaner}, {@code
 * move} and {@code recovery}, and {@code manager} on top.
 */
@NullMarked
package io.rookery.log;

import org.jspecify.annotations.NullMarked;
