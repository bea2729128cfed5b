package io.rookery.benchmarks.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Waits, stopwatches, medians and percentiles. */
public final class Timing {
    private static final double POLL_SECONDS = 0.01;
    private static final double PATIENCE_SECONDS = 180;

    private Timing() {}

    public static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    public static void sleep(double seconds) throws InterruptedException {
        Thread.sleep(Math.round(1000 * seconds));
    }

    public static void waitUntil(String what, Callable<Boolean> condition) throws Exception {
        waitUntil(what, POLL_SECONDS, condition);
    }

    /** For a condition whose check costs the brokers so much that it needs a longer pause. */
    public static void waitUntil(String what, double pauseSeconds, Callable<Boolean> condition) throws Exception {
        long began = System.nanoTime();
        while (!condition.call()) {
            if (secondsSince(began) > PATIENCE_SECONDS) {
                throw new TimeoutException("Gave up waiting until " + what);
            }
            sleep(pauseSeconds);
        }
    }

    public static double percentile(double[] sorted, int percent) {
        return sorted[(int) ((long) sorted.length * percent / 100)];
    }

    public static double median(Collection<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The median of each figure, over the rounds that gave it. */
    public static Map<String, Double> medians(int rounds, Callable<Map<String, Double>> round) throws Exception {
        Map<String, List<Double>> all = new TreeMap<>();
        for (int done = 0; done < rounds; done++) {
            round.call()
                    .forEach((name, value) -> all.computeIfAbsent(name, absent -> new ArrayList<>())
                            .add(value));
        }
        Map<String, Double> medians = new TreeMap<>();
        all.forEach((name, values) -> medians.put(name, median(values)));
        return medians;
    }
}
