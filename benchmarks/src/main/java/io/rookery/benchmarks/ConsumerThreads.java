package io.rookery.benchmarks;

import java.io.Closeable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Consumers that each repeat a step on a thread of their own. Closing it reports any step that failed. */
final class ConsumerThreads implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> members = new ArrayList<>();
    private volatile boolean running = true;

    void add(Closeable consumer, Runnable step) {
        members.add(threads.submit(() -> {
            try (consumer) {
                while (running) {
                    step.run();
                }
            }
            return null;
        }));
    }

    @Override
    public void close() throws ExecutionException {
        running = false;
        threads.shutdown();
        try {
            for (Future<?> member : members) {
                member.get();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
