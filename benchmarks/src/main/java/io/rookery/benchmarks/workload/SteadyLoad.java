package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.Timing;
import java.util.Map;
import java.util.function.LongSupplier;

/** Measures a load that is running, by a count of what it has done. */
record SteadyLoad(ClusterUnderTest cluster, LongSupplier count) {
    private static final double WINDOW_SECONDS = 5;
    private static final double IDLE_COMPILER_CORES = 0.03;
    private static final double ROUND_SECONDS = 3;

    /** Until the brokers' JIT compilers are nearly idle, since before that a figure measures them. */
    void warmUp(double mostSeconds) throws Exception {
        Timing.waitUntil("the load runs", () -> count.getAsLong() > 0);
        double window = cluster.scale().seconds(WINDOW_SECONDS);
        for (double spent = 0; spent < cluster.scale().seconds(mostSeconds); spent += window) {
            double before = cluster.processes().compilerSeconds();
            Timing.sleep(window);
            // The sum falls when a JVM ends a spare compiler thread.
            if (Math.abs(cluster.processes().compilerSeconds() - before) < IDLE_COMPILER_CORES * window) {
                return;
            }
        }
    }

    /** The medians of three rounds: the rate, the brokers' CPU for each count, and the compilers' part of it. */
    Map<String, Double> measure(String name) throws Exception {
        ProcessCluster processes = cluster.processes();
        return Timing.medians(cluster.scale().rounds(3), () -> {
            double compilerBefore = processes.compilerSeconds();
            double cpuBefore = processes.cpuSeconds();
            long before = count.getAsLong();
            long began = System.nanoTime();
            Timing.sleep(cluster.scale().seconds(ROUND_SECONDS));
            Timing.waitUntil("the load moves", () -> count.getAsLong() > before);
            long done = count.getAsLong() - before;
            double seconds = Timing.secondsSince(began);
            double cpu = processes.cpuSeconds() - cpuBefore;
            return Map.of(
                    name + "_per_s", done / seconds,
                    name + "_cpu_us", 1e6 * cpu / done,
                    name + "_compiler_percent", 100 * Math.max(0, processes.compilerSeconds() - compilerBefore) / cpu);
        });
    }
}
