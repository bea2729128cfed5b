/** The stored figures, and the tables and the plot that are made of them. */
@NullMarked
package io.rookery.benchmarks.report;

import org.jspecify.annotations.NullMarked;
