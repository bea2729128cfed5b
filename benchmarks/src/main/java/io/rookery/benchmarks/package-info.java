/** Workloads for a cluster of brokers 1, 2 and 3, through the stock client. docs/performance.md describes them. */
@NullMarked
package io.rookery.benchmarks;

import org.jspecify.annotations.NullMarked;
