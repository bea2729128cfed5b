package io.rookery.benchmarks.workload;

import java.util.Map;

/** Yields figures by their names. */
public interface Measurement {
    Map<String, Double> measure(Clusters clusters) throws Exception;

    /** What the progress calls it. */
    default String title() {
        return this instanceof Enum<?> constant
                ? constant.getDeclaringClass().getSimpleName() + "." + constant.name()
                : getClass().getSimpleName();
    }
}
