package io.rookery.replication.fetch;

import io.netty.buffer.PooledByteBufAllocator;
import io.rookery.log.LogRead;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.replication.replica.RemoteBatches;
import io.rookery.replication.replica.RemoteLog;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.OffHeapShares;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One fetch's reads of remote records. They run side by side, and the fetch waits for them, since it keeps nothing for
 * the next one. Its looks at its session never overlap, and only they call this, apart from {@link #close}.
 */
final class RemoteReads {
    /** What all fetches of a broker may have asked for at once. It bounds the memory that remote records take. */
    static final long MAX_BROKER_BYTES = 128 << 20;

    private static final long MAX_POOLED_BYTES = OffHeapShares.ofThisProcess().remoteAnswers();
    private static final int MAX_FETCH_BYTES = 16 << 20;
    private static final int MAX_READ_BYTES = 4 << 20;
    private static final int MAX_READS = 128;
    // A smaller read costs as much.
    private static final int MIN_COUNTED_BYTES = 128 << 10;
    /** Well within a client's time for a request. */
    private static final long TIMEOUT_MILLIS = 10_000;

    private record Wanted(Replica replica, LeaderAndEpoch term, long offset) {}

    private record Outcome(@Nullable RemoteBatches batches, ErrorCode error) {}

    private final FetchParams params;
    private final Runnable wake;
    private final AtomicLong brokerBytes;
    private final Scheduler scheduler;
    private final Map<Wanted, CompletableFuture<Outcome>> reads = new HashMap<>();
    private final Set<SessionPartition> partitions = new HashSet<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private int fetchBytes;
    private boolean metUnfinished;
    private volatile boolean impatient;
    private volatile boolean timedOut;

    RemoteReads(FetchParams params, Runnable wake, AtomicLong brokerBytes, Scheduler scheduler) {
        this.params = params;
        this.wake = wake;
        this.brokerBytes = brokerBytes;
        this.scheduler = scheduler;
    }

    /** Begins the read unless it is under way, and gives nothing until it has ended. */
    LogRead read(SessionPartition partition, Replica replica, long offset, int maxBytes, boolean atLeastOneBatch) {
        partitions.add(partition);
        long from = offset;
        while (from < replica.log().localStartOffset()) {
            var wanted = new Wanted(replica, replica.term(), from);
            if (!reads.containsKey(wanted) && (maxBytes > 0 || atLeastOneBatch)) {
                begin(wanted, Math.min(maxBytes, MAX_READ_BYTES));
            }
            CompletableFuture<Outcome> read = reads.get(wanted);
            if (read == null || (!read.isDone() && !timedOut)) {
                metUnfinished |= read != null;
                return LogRead.EMPTY;
            }
            Outcome outcome = read.getNow(new Outcome(null, ErrorCode.KAFKA_STORAGE_ERROR));
            RemoteBatches found = outcome.batches();
            if (found == null) {
                throw new ApiException(outcome.error(), "The remote records cannot be read.");
            }
            // An old consumer is shown no marker, so it would ask for the same ones for ever.
            boolean isOld = params.version() < FetchParams.FIRST_VERSION_WITH_BATCHES;
            if (found.batches().isReadable() && !(isOld && found.hasOnlyMarkers())) {
                return found.asRead(maxBytes, atLeastOneBatch, params.readCommitted());
            }
            from = found.nextOffset();
        }
        return params.read(replica.log(), from, maxBytes, atLeastOneBatch);
    }

    /** If so, the next fetch must look at it again, even if it has got nothing. */
    boolean concern(SessionPartition partition) {
        return partitions.contains(partition);
    }

    /** Ends a look. Returns whether its answer should wait for a read that it has found under way. */
    boolean shouldWait(boolean hasOtherNews) {
        boolean waits = metUnfinished && !(impatient && hasOtherNews);
        metUnfinished = false;
        return waits;
    }

    /** The fetch has been answered. */
    void close() {
        closed.complete(null);
    }

    private void begin(Wanted wanted, int maxBytes) {
        int counted = Math.max(maxBytes, MIN_COUNTED_BYTES);
        boolean isFull = reads.size() >= MAX_READS || fetchBytes >= Math.min(params.maxBytes(), MAX_FETCH_BYTES);
        RemoteLog remote = wanted.replica().remote();
        if (timedOut || (isFull && !reads.isEmpty()) || remote.isOverQuota()) {
            return;
        }
        long askedBytes = brokerBytes.addAndGet(counted);
        if (askedBytes > MAX_BROKER_BYTES) {
            brokerBytes.addAndGet(-counted);
            return;
        }
        if (reads.isEmpty()) {
            after(remote.fetchWaitMillis(), () -> impatient = true);
            after(Math.max(TIMEOUT_MILLIS, remote.fetchWaitMillis()), () -> timedOut = true);
        }
        fetchBytes += maxBytes;
        unfinished.incrementAndGet();
        // A read ends with a whole batch, so it may be larger than it was counted. Half the share is kept for that.
        var memory = new RemoteReadMemory(
                PooledByteBufAllocator.DEFAULT, askedBytes <= MAX_POOLED_BYTES / 2 ? 2 * counted : 0);
        CompletableFuture<Outcome> read = remote.read(wanted.offset(), maxBytes, memory)
                .handle((batches, failure) -> new Outcome(batches, failure == null ? ErrorCode.NONE : codeOf(failure)))
                .toCompletableFuture();
        reads.put(wanted, read);
        read.thenRun(() -> {
            if (unfinished.decrementAndGet() == 0 || impatient) {
                wake.run();
            }
        });
        read.runAfterBoth(closed, () -> {
            memory.release();
            brokerBytes.addAndGet(-counted);
        });
    }

    private void after(long millis, Runnable change) {
        Timer timer = scheduler.after(millis, () -> {
            change.run();
            wake.run();
        });
        closed.thenRun(timer::cancel);
    }

    private static ErrorCode codeOf(Throwable failure) {
        return Stages.cause(failure) instanceof ApiException refusal ? refusal.code() : ErrorCode.KAFKA_STORAGE_ERROR;
    }
}
