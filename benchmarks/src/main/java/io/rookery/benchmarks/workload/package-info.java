/** The loads that are measured, through stock clients. */
@NullMarked
package io.rookery.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
