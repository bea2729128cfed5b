package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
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
    void aDiskPoolGrowsAndShrinks() {
        var running = new AtomicInteger();
        var release = new CompletableFuture<Void>();
        List<Thread> afterShrinking = new CopyOnWriteArrayList<>();
        try (var scheduler = new ThreadScheduler("resized", 1)) {
            for (int task = 0; task < 3; task++) {
                scheduler.diskWorkers().execute(() -> {
                    running.incrementAndGet();
                    release.join();
                });
            }
            scheduler.resizeDiskPools(3);
            await().until(() -> running.get() == 3);

            scheduler.resizeDiskPools(1);
            for (int task = 0; task < 100; task++) {
                scheduler.diskWorkers().execute(() -> afterShrinking.add(Thread.currentThread()));
            }
            release.complete(null);
        }
        assertThat(afterShrinking).hasSize(100).containsOnly(afterShrinking.get(0));
    }

    @Test
    void clientsThatWaitForTheDiskHoldUpNoOtherPool() {
        var release = new CompletableFuture<Void>();
        var done = new AtomicInteger();
        try (var scheduler = new ThreadScheduler("apart", 2)) {
            for (int task = 0; task < 20; task++) {
                scheduler.clientReaders().execute(release::join);
            }
            List.of(scheduler.workers(), scheduler.diskWorkers(), scheduler.brokerReaders())
                    .forEach(pool -> pool.execute(done::incrementAndGet));

            await().until(() -> done.get() == 3);
            assertThat(threadsNamed("apart-client-reader")).hasSize(2);
            release.complete(null);
        }
    }

    @Test
    void tasksThatComeOneAtATimeShareAThreadEvenIfTheyFail() {
        try (var scheduler = new ThreadScheduler("quiet", 10)) {
            for (int task = 0; task < 3; task++) {
                var thread = new CompletableFuture<Thread>();
                scheduler.diskWorkers().execute(() -> {
                    thread.complete(Thread.currentThread());
                    throw new IllegalStateException("expected");
                });
                await().until(() -> thread.join().getState() == Thread.State.TIMED_WAITING);
            }
            assertThat(threadsNamed("quiet-")).hasSize(1);
        }
    }

    private static List<Thread> threadsNamed(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix))
                .toList();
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
    void ofManyThreadsTimersExactlyThoseThatStayRunAndNoneEarly() {
        var ran = new AtomicInteger();
        var wrong = new AtomicInteger();
        try (var scheduler = new ThreadScheduler("test", 1)) {
            SixteenThreads.run(thread -> {
                for (int timer = 0; timer < 1000; timer++) {
                    long delayMillis = 40 + timer % 60;
                    long dueNanos = System.nanoTime() + delayMillis * 1_000_000;
                    scheduler.after(delayMillis, () -> (System.nanoTime() < dueNanos ? wrong : ran).incrementAndGet());
                    scheduler.after(60_000, wrong::incrementAndGet).cancel();
                }
            });
            await().until(() -> ran.get() + wrong.get() == SixteenThreads.COUNT * 1000);
        }

        assertThat(wrong).hasValue(0);
    }

    @Test
    void aLongTimerCanBeCancelledBeforeAndAfterItReachesTheWheel() {
        List<String> seen = new CopyOnWriteArrayList<>();
        try (var scheduler = new ThreadScheduler("test", 1)) {
            scheduler.after(0, () -> {
                scheduler.after(60, () -> seen.add("listed")).cancel();
                Timer placed = scheduler.after(300, () -> seen.add("placed"));
                scheduler.after(50, placed::cancel);
                scheduler.after(350, () -> seen.add("kept"));
            });
            await().until(() -> seen.contains("kept"));
        }

        assertThat(seen).containsExactly("kept");
    }

    @Test
    void aPoolThatManyThreadsFeedKeepsItsLimitAndLeavesNoTaskWaiting() {
        var running = new AtomicInteger();
        var most = new AtomicInteger();
        try (var scheduler = new ThreadScheduler("fed", 2)) {
            SixteenThreads.run(thread -> {
                for (int task = 0; task < 1000; task++) {
                    CompletableFuture.runAsync(
                                    () -> {
                                        most.accumulateAndGet(running.incrementAndGet(), Math::max);
                                        running.decrementAndGet();
                                    },
                                    scheduler.diskWorkers())
                            .orTimeout(30, TimeUnit.SECONDS)
                            .join();
                }
            });
        }

        assertThat(most.get()).isBetween(1, 2);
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
