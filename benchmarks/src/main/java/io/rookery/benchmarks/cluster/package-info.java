/** Clusters of Rookery or Kafka, as processes on loopback. */
@NullMarked
package io.rookery.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
