package io.rookery.benchmarks.workload;

import java.util.Map;

/** A measurement on the cluster that its section shares. It makes its own topics, and may leave brokers dead. */
interface Workload extends Measurement {
    Map<String, Double> run(ClusterUnderTest cluster) throws Exception;

    @Override
    default Map<String, Double> measure(Clusters clusters) throws Exception {
        return run(clusters.shared());
    }
}
