package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.queues.state.SharePartition;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps a partition's latest read of new records and its latest read of retries, so that a stretch is read once for all members. */
final class ShareReadCache {
    private static final int NEW_BYTES = 256 << 10;
    private static final int RETRY_BYTES = 64 << 10;
    private static final int KEEP_MILLIS = 10_000;
    private static final int PAUSE_MILLIS = 1000;

    private final class Slot {
        final int maxBytes;

        @Nullable
        ShareRead read;

        long readInTurn;
        boolean reading;
        long pausedUntilMillis;

        @Nullable
        String problem;
        // A read found nothing from this offset on, below that limit.
        long emptyFrom = SharePartition.NONE;
        long emptyBelow;

        Slot(int maxBytes) {
            this.maxBytes = maxBytes;
        }

        /** Records expire all the time on some topics, so a read counts for the task that it ends in, come what may. */
        boolean has(long offset) {
            return read != null
                    && read.covers(offset)
                    && (read.earliestExpiry() == RecordExpiry.NEVER
                            || readInTurn == led.host().turn()
                            || led.wallMillis() < read.earliestExpiry());
        }

        boolean hasLackedSlicer() {
            return read != null && read.hasLackedSlicer();
        }

        void set(@Nullable ShareRead next) {
            led.context()
                    .usage()
                    .addCached((next == null ? 0 : next.heapBytes()) - (read == null ? 0 : read.heapBytes()));
            read = next;
            readInTurn = led.host().turn();
        }
    }

    private final LedPartition led;
    private final Runnable afterRead;
    private final Slot ofNew = new Slot(NEW_BYTES);
    private final Slot ofRetries = new Slot(RETRY_BYTES);
    private SharePolicy policy;
    private Optional<RecordExpiry> expiry;
    private boolean slicesAhead;
    private long usedMillis;
    private int generation;

    ShareReadCache(LedPartition led, Runnable afterRead) {
        this.led = led;
        this.afterRead = afterRead;
        policy = led.host().policy();
        expiry = led.replica().policy().expiry();
    }

    /** Forgets what was read under other settings. */
    @SuppressWarnings("ReferenceEquality") // Both are replaced when settings change, and only then.
    void follow(SharePolicy current) {
        Optional<RecordExpiry> currentExpiry = led.replica().policy().expiry();
        if (current != policy || !currentExpiry.equals(expiry)) {
            policy = current;
            expiry = currentExpiry;
            clear();
        }
    }

    @Nullable
    ShareRead find(long offset, long nowMillis) {
        usedMillis = nowMillis;
        if (ofNew.has(offset)) {
            return ofNew.read;
        }
        return ofRetries.has(offset) ? ofRetries.read : null;
    }

    /** Reads from an offset below the limit, unless it is too soon for that. The read may be there when this returns. */
    void read(long offset, long limit, boolean isNew, long nowMillis) {
        Slot slot = isNew ? ofNew : ofRetries;
        if (slot.reading
                || nowMillis < slot.pausedUntilMillis
                || (offset >= slot.emptyFrom && limit == slot.emptyBelow)) {
            return;
        }
        slot.set(null);
        var purpose = new ShareRead.Purpose(policy.filter(), expiry, slicesAhead);
        CompletableFuture<ShareRead> prepared = led.read(offset, policy.readOptions(slot.maxBytes))
                .thenCompose(read -> purpose.isCheapFor(read)
                        ? completedFuture(new ShareRead(read, purpose))
                        : CompletableFuture.supplyAsync(
                                () -> new ShareRead(read, purpose),
                                led.context().scheduler().workers()))
                .toCompletableFuture();
        if (prepared.isDone() && !prepared.isCompletedExceptionally()) {
            prepared.thenAccept(read -> keep(slot, read, offset, limit));
            return;
        }
        slot.reading = true;
        int startedIn = generation;
        prepared.whenComplete((read, failure) -> led.host().execute(() -> {
            slot.reading = false;
            if (failure != null) {
                pause(slot, offset, led.errorOf(failure));
            } else if (startedIn == generation) {
                keep(slot, read, offset, limit);
            }
            afterRead.run();
        }));
    }

    boolean isReading() {
        return ofNew.reading || ofRetries.reading;
    }

    @Nullable
    String problem() {
        return ofNew.problem != null ? ofNew.problem : ofRetries.problem;
    }

    long nextDeadline() {
        long deadline = ofNew.read == null && ofRetries.read == null ? SharePartition.NONE : usedMillis + KEEP_MILLIS;
        for (Slot slot : new Slot[] {ofNew, ofRetries}) {
            deadline = slot.pausedUntilMillis > 0 ? Math.min(deadline, slot.pausedUntilMillis) : deadline;
        }
        return deadline;
    }

    void advanceTime(long nowMillis) {
        for (Slot slot : new Slot[] {ofNew, ofRetries}) {
            if (nowMillis >= usedMillis + KEEP_MILLIS) {
                slot.set(null);
            }
            if (nowMillis >= slot.pausedUntilMillis) {
                slot.pausedUntilMillis = 0;
            }
        }
    }

    /** Drops the reads if the broker has too many, or if they must be prepared again with slicers. */
    void afterFetch() {
        boolean needsSlicers = !slicesAhead && (ofNew.hasLackedSlicer() || ofRetries.hasLackedSlicer());
        slicesAhead |= needsSlicers;
        if (needsSlicers || led.context().usage().isCacheFull()) {
            ofNew.set(null);
            ofRetries.set(null);
        }
    }

    /** Reads that are under way are dropped too. */
    void clear() {
        generation++;
        ofNew.set(null);
        ofRetries.set(null);
    }

    private void keep(Slot slot, ShareRead read, long offset, long limit) {
        slot.problem = null;
        boolean isEmpty = !read.covers(offset);
        slot.set(isEmpty ? null : read);
        slot.emptyFrom = isEmpty ? offset : SharePartition.NONE;
        slot.emptyBelow = limit;
    }

    private void pause(Slot slot, long offset, ApiError error) {
        // After these two, the next attempt has another offset or another epoch.
        boolean wasOvertaken = (error.code() == ErrorCode.OFFSET_OUT_OF_RANGE
                        && offset < led.log().startOffset())
                || error.code() == ErrorCode.FENCED_LEADER_EPOCH;
        if (!wasOvertaken) {
            slot.pausedUntilMillis = led.nowMillis() + PAUSE_MILLIS;
            slot.problem = "Offset " + offset + " cannot be read. " + error.message();
        }
    }
}
