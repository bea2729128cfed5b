/** The job that the test of Spark runs. */
@NullMarked
package io.rookery.it.spark;

import org.jspecify.annotations.NullMarked;
