package io.rookery.queues.leader;

import io.netty.buffer.ByteBuf;
import io.rookery.api.progress.ProgressLease;
import io.rookery.log.Log;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.state.Acknowledgements;
import io.rookery.queues.state.Acquisition;
import io.rookery.queues.state.DeliveryListener;
import io.rookery.queues.state.RecordRange;
import io.rookery.queues.state.RedriveMarks;
import io.rookery.queues.state.SharePartition;
import io.rookery.queues.state.ShareSummary;
import io.rookery.queues.state.StoredShareState;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A share partition for as long as one lease on its state lasts: it joins the state machine to the log and the store. */
final class LoadedSharePartition {
    // A fetch runs on an event loop, and a filter may match nothing in a whole log.
    private static final int MAX_READS_PER_FETCH = 8;

    private final LedPartition led;
    private final SharePartition partition;
    private final ShareStateWriter state;
    private final ShareReadCache cache;
    private final DeadLetterWriter deadLetters;
    private final ShareUsage.Part usage;
    private boolean continuesLater;

    /**
     * @param afterStep runs when something that was under way has ended
     * @param onFailure gets the reason if the lease ends
     */
    LoadedSharePartition(
            LedPartition led,
            ProgressLease lease,
            StoredShareState stored,
            Runnable afterStep,
            Consumer<ApiError> onFailure) {
        this.led = led;
        var observed =
                new ObservedDeliveries(led, led.context().broker().observers().ofBroker());
        usage = led.context().usage().newPart(led.host().groupId());
        DeliveryListener listener = (event, range) -> {
            usage.on(event, range);
            if (event == DeliveryListener.Event.REJECTED || event == DeliveryListener.Event.EXHAUSTED) {
                onGivenUp(range.first());
            }
            observed.on(event, range);
        };
        partition =
                new SharePartition(stored, led.host().policy().rules(), listener, led.nowMillis(), led.wallMillis());
        partition.truncateTo(agreedEnd(stored, led.log()));
        state = new ShareStateWriter(led, lease, partition, afterStep, onFailure);
        cache = new ShareReadCache(led, afterStep);
        deadLetters = new DeadLetterWriter(led, partition, state, afterStep);

        // A start or a truncation must be stored before the log grows past it.
        state.write();
    }

    static long agreedEnd(StoredShareState stored, Log log) {
        return stored.head().epochs().agreedEnd(stored.head().endOffset(), log.endOffset(), log::endOfEpoch);
    }

    /** Returns whether work is under way that may soon give the fetch more. */
    boolean acquire(Acquisition fetch, long arrivalMillis, AcquiredBatches acquired, long nowMillis) {
        SharePolicy policy = catchUp(nowMillis);
        if (policy.problem() != null) {
            return false;
        }
        long limit = limit(policy);
        int reads = 0;
        long from = 0;
        boolean isBusy = false;
        while (!fetch.isFull() && !isBusy) {
            boolean takesNew = takesNew();
            long at = partition.nextAvailable(from, takesNew);
            if (at >= limit) {
                break;
            }
            boolean isNew = at >= partition.endOffset();
            ShareRead read = cache.find(at, nowMillis);
            if (read == null && reads++ == MAX_READS_PER_FETCH) {
                continueLater();
                isBusy = true;
                break;
            }
            if (read == null) {
                cache.read(at, limit, isNew, nowMillis);
                read = cache.find(at, nowMillis);
            }
            ShareBatch batch = read == null ? null : read.reaching(at);
            if (read == null) {
                // A retry that must come from the disk holds up no new record.
                from = isNew ? SharePartition.NONE : partition.endOffset();
            } else if (batch == null || batch.firstOffset() > at) {
                from = batch == null ? read.nextOffset() : batch.firstOffset();
                partition.skip(at, from);
            } else if (!fetch.fits(batch.batch().sizeInBytes())) {
                break;
            } else if (batch.nextDeliverable(at, isNew) <= batch.lastOffset()
                    && !state.proveLeadership(arrivalMillis, nowMillis)) {
                isBusy = true;
            } else {
                List<RecordRange> taken = partition.acquire(fetch, batch, at, takesNew, nowMillis);
                if (!taken.isEmpty()) {
                    ByteBuf bytes = read.bytesFor(batch, taken);
                    fetch.addBytes(bytes.readableBytes());
                    acquired.add(bytes, taken);
                }
                from = batch.lastOffset() + 1;
            }
        }
        if (!isBusy) {
            cache.afterFetch();
        }
        return isBusy || cache.isReading();
    }

    /** About how many bytes a fetch could get. It is as many as it wants if they are retries, or more than one read holds. */
    long availableBytes(long nowMillis) {
        long limit = limit(catchUp(nowMillis));
        long at = partition.nextAvailable(0, takesNew());
        if (at >= limit) {
            return 0;
        }
        if (at < partition.endOffset()) {
            return Integer.MAX_VALUE;
        }
        ShareRead read = cache.find(at, nowMillis);
        if (read == null || (!read.hasMore() && read.nextOffset() < limit)) {
            cache.read(at, limit, true, nowMillis);
            read = cache.find(at, nowMillis);
        }
        if (read == null) {
            return 0;
        }
        return read.hasMore() ? Integer.MAX_VALUE : read.bytesFrom(at);
    }

    /** Throws if they are refused. Otherwise the callback hears once they are replicated, or cannot be. */
    void acknowledge(String member, Acknowledgements acknowledgements, long nowMillis, Consumer<ApiError> whenStored) {
        catchUp(nowMillis);
        partition.acknowledge(member, acknowledgements, nowMillis);
        state.whenStored(whenStored);
    }

    boolean isAnyHeldBy(String member) {
        return partition.isAnyHeldBy(member);
    }

    void releaseAll(String member, long nowMillis) {
        catchUp(nowMillis);
        partition.releaseAll(member, nowMillis);
        state.write();
    }

    boolean isFinished(long offset) {
        return partition.isFinished(offset);
    }

    boolean owesDeadLetter(long offset) {
        return partition.owesDeadLetter(offset);
    }

    boolean owesDeadLetters() {
        return partition.isAnyArchiving();
    }

    RedriveMarks redriveMarks() {
        return partition.redriveMarks();
    }

    /** The offsets must be finished. */
    void redrive(List<Long> offsets, Optional<RedriveMarks.Mark> mark, Consumer<ApiError> whenStored) {
        if (!offsets.isEmpty() && !takesNew()) {
            throw new ApiException(
                    ErrorCode.THROTTLING_QUOTA_EXCEEDED,
                    atRangeLimit() + " Redrive more once workers have finished some.");
        }
        offsets.forEach(partition::redrive);
        mark.ifPresent(partition::mark);
        state.whenStored(whenStored);
    }

    ShareSummary summary(long highWatermark, long nowMillis) {
        catchUp(nowMillis);
        return partition.summary(highWatermark);
    }

    /** Why records are not handed out. */
    @Nullable
    String problem() {
        if (state.problem().isFailure()) {
            return state.problem().message();
        }
        return takesNew() ? cache.problem() : atRangeLimit() + " It takes no new records until some are finished.";
    }

    @Nullable
    String deadLetterProblem() {
        return deadLetters.problem();
    }

    void advanceTime(long nowMillis) {
        catchUp(nowMillis);
        cache.advanceTime(nowMillis);
        state.advanceTime(nowMillis);
    }

    /** To be called after every other call. Returns when {@link #advanceTime} is next due. */
    long settle(long nowMillis) {
        deadLetters.proceed(nowMillis);
        usage.update(partition);
        return Math.min(
                Math.min(partition.nextDeadline(), state.nextDeadline(nowMillis)),
                Math.min(cache.nextDeadline(), deadLetters.nextDeadline(nowMillis)));
    }

    /** Whether the store has all that there is to know, and nothing is owed. */
    boolean canUnload() {
        return state.isIdle() && !partition.isAnyHeld() && !partition.isAnyArchiving();
    }

    void close(ApiError reason) {
        deadLetters.close();
        cache.clear();
        usage.close();
        state.close(reason);
    }

    private void onGivenUp(long offset) {
        deadLetters.onOwed(offset);
    }

    private SharePolicy catchUp(long nowMillis) {
        SharePolicy policy = led.host().policy();
        partition.configure(policy.rules());
        cache.follow(policy);
        partition.advanceTime(nowMillis);
        partition.advanceLogStart(led.log().startOffset());
        return policy;
    }

    private long limit(SharePolicy policy) {
        return policy.isCommitted() ? led.log().lastStableOffset() : led.log().highWatermark();
    }

    private boolean takesNew() {
        return led.context().usage().hasRoomBeside(partition.rangeCount());
    }

    private String atRangeLimit() {
        return "The group has %d ranges of unfinished records here, and has reached rookery.share.partition.max.ranges or rookery.share.max.ranges."
                .formatted(partition.rangeCount());
    }

    private void continueLater() {
        if (!continuesLater) {
            continuesLater = true;
            led.context()
                    .scheduler()
                    .workers()
                    .execute(() -> led.host().execute(() -> {
                        continuesLater = false;
                        led.host().wake(led.id());
                    }));
        }
    }
}
