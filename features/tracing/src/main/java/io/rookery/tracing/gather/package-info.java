/** Gathers notes in memory, and writes them to their topic. */
@NullMarked
package io.rookery.tracing.gather;

import org.jspecify.annotations.NullMarked;
