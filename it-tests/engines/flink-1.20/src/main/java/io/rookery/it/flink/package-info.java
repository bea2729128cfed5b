/** The job that the test of Flink runs. */
@NullMarked
package io.rookery.it.flink;

import org.jspecify.annotations.NullMarked;
