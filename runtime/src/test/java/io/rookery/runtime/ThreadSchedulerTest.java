package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThreadSchedulerTest {
    @Test
    void aLaneKeepsItsOrderThroughAFailedTask() {
        List<Integer> seen = new CopyOnWriteArrayList<>();
        try (var scheduler = new ThreadScheduler("test", 1)) {
            Executor lane = scheduler.lane("ordered");
            lane.execute(() -> seen.add(1));
            lane.execute(() -> {
                throw new IllegalStateException("expected");
            });
            lane.execute(() -> seen.add(2));
            await().until(() -> seen.size() == 2);
        }
        assertThat(seen).containsExactly(1, 2);
    }

    @Test
    void theWorkersGrowAndShrinkInNumber() {
        var running = new AtomicInteger();
        var release = new CompletableFuture<Void>();
        try (var scheduler = new ThreadScheduler("resized", 1)) {
            for (int task = 0; task < 3; task++) {
                scheduler.workers().execute(() -> {
                    running.incrementAndGet();
                    release.join();
                });
            }
            scheduler.resizeWorkers(3);
            await().until(() -> running.get() == 3);

            release.complete(null);
            scheduler.resizeWorkers(1);

            await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().startsWith("resized-worker"))
                    .hasSize(1));
        }
    }

    @Test
    void aCancelledTimerDoesNotRun() {
        List<String> seen = new CopyOnWriteArrayList<>();
        try (var scheduler = new ThreadScheduler("test", 1)) {
            // On the wheel's own thread, nothing can fire between the two calls.
            scheduler.after(0, () -> {
                scheduler.after(1, () -> seen.add("cancelled")).cancel();
                scheduler.after(30, () -> seen.add("kept"));
            });
            await().until(() -> seen.contains("kept"));
        }
        assertThat(seen).containsExactly("kept");
    }

    @Test
    void closingEndsEveryThread() {
        var runs = new AtomicInteger();
        try (var scheduler = new ThreadScheduler("closing", 2)) {
            scheduler.every(1, scheduler.workers(), runs::incrementAndGet);
            await().until(() -> runs.get() >= 3);
        }
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("closing-")));
    }
}
