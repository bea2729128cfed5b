package io.rookery.benchmarks;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Waits, stopwatches, medians and percentiles. */
final class Timing {
    private static final long POLL_MILLIS = 10;
    private static final double PATIENCE_SECONDS = 600;

    private Timing() {}

    static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    static void waitUntil(String what, Callable<Boolean> condition) throws Exception {
        long began = System.nanoTime();
        while (!condition.call()) {
            if (secondsSince(began) > PATIENCE_SECONDS) {
                throw new TimeoutException("Gave up waiting until " + what);
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    static double percentile(double[] sorted, int percent) {
        return sorted[sorted.length * percent / 100];
    }

    static double median(int rounds, Callable<Double> round) throws Exception {
        double[] figures = new double[rounds];
        for (int i = 0; i < rounds; i++) {
            figures[i] = round.call();
        }
        Arrays.sort(figures);
        return figures[rounds / 2];
    }
}
