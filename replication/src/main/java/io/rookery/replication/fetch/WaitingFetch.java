package io.rookery.replication.fetch;

import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One fetch request from its arrival to its answer. It reads again whenever its session wakes it. */
final class WaitingFetch {
    /** Where a fetch runs: on the loop of its connection, and on a reader thread when it must wait for the disk. */
    record Threads(Executor loop, Scheduler scheduler) {}

    private final FetchParams params;
    private final FetchSession session;
    private final boolean incremental;
    private final PartitionReader reader;
    private final Threads threads;
    private final FetchListener listener;
    private final CompletableFuture<FetchResponse> answer = new CompletableFuture<>();
    // Wake-ups not yet seen to. Whoever raises it from 0 starts a read, so reads never overlap and none is missed.
    private final AtomicInteger wakeUps = new AtomicInteger(1);
    private volatile boolean expired;
    private volatile boolean hurried;
    private @Nullable RemoteReads remoteReads;
    private long waitMillis;
    private boolean firstRead = true;
    private Timer timer = Timer.NONE;
    private Timer throttleTimer = Timer.NONE;

    WaitingFetch(
            FetchParams params,
            FetchSession session,
            boolean incremental,
            PartitionReader reader,
            Threads threads,
            FetchListener listener) {
        this.listener = listener;
        this.params = params;
        this.session = session;
        this.incremental = incremental;
        this.reader = reader;
        this.threads = threads;
    }

    CompletableFuture<FetchResponse> start(FetchRequest request, LongSupplier maxWaitMillis) {
        session.begin(this, request);
        // Asked only now: from here on, whatever shortens the wait finds this fetch in its session.
        waitMillis = maxWaitMillis.getAsLong();
        if (waitMillis <= 0) {
            expired = true;
        }
        attempt();
        return answer;
    }

    FetchParams params() {
        return params;
    }

    FetchListener listener() {
        return listener;
    }

    boolean isIncremental() {
        return incremental;
    }

    boolean isExpired() {
        return expired;
    }

    boolean isFirstRead() {
        return firstRead;
    }

    /** The read is queued, not run, so that one response carries all that the loop appends in this turn. */
    void wake() {
        if (wakeUps.getAndIncrement() == 0) {
            threads.loop().execute(this::attempt);
        }
    }

    /** Only during a read. */
    void wakeAfter(long millis) {
        throttleTimer.cancel();
        throttleTimer = millis < waitMillis ? threads.scheduler().after(millis, this::wake) : Timer.NONE;
    }

    /** Ends the wait, also for remote records. */
    void expire() {
        hurried = true;
        timeOut();
    }

    /** Only during a read. Null unless the fetch has met remote records. */
    @Nullable
    RemoteReads remoteReads() {
        return remoteReads;
    }

    /** Only during a read. */
    RemoteReads remoteReads(AtomicLong brokerBytes) {
        if (remoteReads == null) {
            var reads = new RemoteReads(params, this::wake, brokerBytes, threads.scheduler());
            answer.whenComplete((response, failure) -> reads.close());
            remoteReads = reads;
        }
        return remoteReads;
    }

    boolean isHurried() {
        return hurried;
    }

    private void timeOut() {
        expired = true;
        wake();
    }

    private void attempt() {
        int seen = wakeUps.get();
        if (session.gatherChanges(params, reader)) {
            read(seen, true);
        } else {
            session.readers(threads.scheduler()).execute(() -> read(seen, false));
        }
    }

    private void read(int seenWakeUps, boolean onLoop) {
        Optional<FetchResponse> response;
        try {
            response = session.read(this, reader, onLoop);
        } catch (RuntimeException | OutOfMemoryError fault) {
            answer.completeExceptionally(fault);
            return;
        }
        if (response.isPresent()) {
            timer.cancel();
            throttleTimer.cancel();
            answer.complete(response.get());
            return;
        }
        if (firstRead) {
            firstRead = false;
            timer = threads.scheduler().after(waitMillis, this::timeOut);
        }
        if (wakeUps.addAndGet(-seenWakeUps) > 0) {
            threads.loop().execute(this::attempt);
        }
    }
}
