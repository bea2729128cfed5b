/** Counts the records of each log before retention takes them. */
@NullMarked
package io.rookery.tracing.count;

import org.jspecify.annotations.NullMarked;
