package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.KafkaException;

/** Clients that write steadily to every partition, each on its own thread, and the longest that each has waited. */
final class FailoverProbes implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 90;

    private final ClientThreads threads = new ClientThreads();
    private final Map<String, Waits> waitsByFigure = new TreeMap<>();
    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();
    private final int partitions;

    FailoverProbes(int partitions) {
        this.partitions = partitions;
    }

    void add(String figure, double pauseSeconds, FailoverClient client) {
        var waits = new Waits();
        waitsByFigure.put(figure, waits);
        threads.add(client, () -> {
            for (int partition = 0; partition < partitions; partition++) {
                write(client, partition, waits);
            }
            Timing.sleep(pauseSeconds);
        });
    }

    /** Lets the clients write for this long. Waits count once all of that is answered. */
    void warmUp(double seconds) throws Exception {
        Timing.sleep(seconds);
        long now = System.nanoTime();
        Timing.waitUntil("every client's writes are answered", () -> areAllPast(now));
        waitsByFigure.values().forEach(waits -> waits.countFrom(System.nanoTime()));
    }

    /** After the signal. A client that does not recover in time has no figure, and the others keep theirs. */
    Map<String, Double> awaitLongestSeconds() throws Exception {
        Timing.sleep(1);
        long now = System.nanoTime();
        Timing.waitUntil("the clients recover", () -> areAllPast(now) || Timing.secondsSince(now) > PATIENCE_SECONDS);
        Map<String, Double> figures = new TreeMap<>();
        waitsByFigure.forEach((figure, waits) -> {
            if (waits.isPast(now)) {
                figures.put(figure, waits.longestSeconds());
            } else {
                System.out.printf(
                        "        NO FIGURE: %s, whose client still waits after %d s.%n", figure, PATIENCE_SECONDS);
            }
        });
        return figures;
    }

    @Override
    public void close() throws ExecutionException {
        threads.close();
    }

    private boolean areAllPast(long nanos) {
        if (firstFailure.get() != null) {
            throw new IllegalStateException("A write failed", firstFailure.get());
        }
        return waitsByFigure.values().stream().allMatch(waits -> waits.isPast(nanos));
    }

    private void write(FailoverClient client, int partition, Waits waits) {
        long write = waits.begin(System.nanoTime());
        try {
            client.write(partition).whenComplete((answer, failure) -> {
                firstFailure.compareAndSet(null, failure);
                waits.end(write, System.nanoTime());
            });
        } catch (IOException | KafkaException failure) {
            firstFailure.compareAndSet(null, failure);
        }
    }
}
