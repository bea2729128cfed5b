package io.rookery.benchmarks;

import java.util.Map;

/** One measurement. It makes its own topics. */
interface Workload {
    Map<String, Double> run(ClusterUnderTest cluster) throws Exception;
}
