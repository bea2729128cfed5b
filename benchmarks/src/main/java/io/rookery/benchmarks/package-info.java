/** The command {@code benchmarks/compare}. docs/performance.md describes it. */
@NullMarked
package io.rookery.benchmarks;

import org.jspecify.annotations.NullMarked;
