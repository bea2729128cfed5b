package io.rookery.queues.leader;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.ParkedLetters;
import io.rookery.queues.state.RecordRange;
import io.rookery.queues.state.SharePartition;
import io.rookery.replication.read.ReadOptions;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Copies the records of waiting dead letters from the log into {@link ParkedLetters}, one read at a time. */
final class DeadLetterParker {
    private static final int MAX_LETTERS = 500;
    private static final int READ_BYTES = 256 << 10;
    private static final int PAUSE_MILLIS = 1000;
    // Room may have come free, here or in another partition.
    private static final int REVISIT_MILLIS = 60_000;

    private final LedPartition led;
    private final SharePartition partition;
    private final ShareStateWriter state;
    private final Runnable afterRead;

    private boolean busy;
    private boolean closed;
    // The owed records below it are parked, gone from the log, or have found no room.
    private long nextOffset;
    private long pausedUntilMillis;
    private long revisitMillis = SharePartition.NONE;
    // The lightest of the copies that have found no room since the last revisit.
    private long refusedOffset;
    private long refusedBytes = Long.MAX_VALUE;

    DeadLetterParker(LedPartition led, SharePartition partition, ShareStateWriter state, Runnable afterRead) {
        this.led = led;
        this.partition = partition;
        this.state = state;
        this.afterRead = afterRead;
    }

    void onOwed(long offset) {
        nextOffset = Math.min(nextOffset, offset);
    }

    /** It needs no timer, since the writer's attempts call it every few seconds. */
    void proceed(long nowMillis) {
        if (busy || nowMillis < pausedUntilMillis) {
            return;
        }
        if (nowMillis >= revisitMillis) {
            revisit(nowMillis);
        }
        NavigableSet<Long> offsets = takeNext();
        if (offsets.isEmpty()) {
            return;
        }
        busy = true;
        boolean copiesRecords = led.host().policy().settings().get(ShareSettings.DEAD_LETTER_COPY);
        led.read(
                        offsets.first(),
                        ReadOptions.uncommitted(READ_BYTES).withExpired().forClient())
                .thenApplyAsync(
                        read -> new Copied(DeadLetters.toPark(offsets, read, copiesRecords), read.nextOffset()),
                        led.context().scheduler().workers())
                .whenComplete((copied, failure) -> led.host().execute(() -> end(offsets, copied)));
    }

    boolean lacksRoom() {
        return revisitMillis != SharePartition.NONE;
    }

    void close() {
        closed = true;
    }

    private record Copied(Map<Long, Bytes> entries, long nextOffset) {}

    /** Without more room, it would read and copy the whole backlog again only to refuse all of it. */
    private void revisit(long nowMillis) {
        if (room(nowMillis) < refusedBytes && partition.owesDeadLetter(refusedOffset)) {
            revisitMillis = nowMillis + REVISIT_MILLIS;
        } else {
            revisitMillis = SharePartition.NONE;
            refusedBytes = Long.MAX_VALUE;
            nextOffset = 0;
        }
    }

    private long room(long nowMillis) {
        int brokers = led.context().broker().metadata().snapshot().brokers().size();
        return Math.min(
                ParkedLetters.MAX_BYTES - partition.parked().bytes(),
                led.context().usage().roomToPark(brokers, nowMillis));
    }

    private void refuse(long offset, long bytes) {
        revisitMillis = Math.min(revisitMillis, led.nowMillis() + REVISIT_MILLIS);
        if (bytes < refusedBytes) {
            refusedOffset = offset;
            refusedBytes = bytes;
        }
    }

    private NavigableSet<Long> takeNext() {
        NavigableSet<Long> offsets = new TreeSet<>();
        nextOffset = Math.max(nextOffset, led.log().startOffset());
        for (Optional<RecordRange> next = partition.nextArchiving(nextOffset);
                next.isPresent() && offsets.size() < MAX_LETTERS;
                next = partition.nextArchiving(nextOffset)) {
            long offset = next.get().first();
            nextOffset = offset + 1;
            if (!partition.parked().has(offset)) {
                offsets.add(offset);
            }
        }
        return offsets;
    }

    private void end(NavigableSet<Long> offsets, @Nullable Copied copied) {
        busy = false;
        if (closed) {
            return;
        }
        if (copied == null || copied.nextOffset() <= offsets.first()) {
            onOwed(offsets.first());
            pausedUntilMillis = led.nowMillis() + PAUSE_MILLIS;
        } else {
            Optional.ofNullable(offsets.ceiling(copied.nextOffset())).ifPresent(this::onOwed);
            park(copied.entries());
        }
        afterRead.run();
    }

    private void park(Map<Long, Bytes> entries) {
        ParkedLetters parked = partition.parked();
        long before = parked.bytes();
        long most = before + room(led.nowMillis());
        // A read that gave more than can ever fit was cut short, and what it left out may be lighter.
        boolean isCutShort =
                entries.values().stream().mapToLong(ParkedLetters::weightOf).sum() > ParkedLetters.MAX_BYTES;
        entries.forEach((offset, entry) -> {
            if (!partition.owesDeadLetter(offset)) {
                return;
            }
            if (parked.bytes() + ParkedLetters.weightOf(entry) <= most) {
                parked.add(offset, entry);
            } else {
                refuse(offset, isCutShort ? 1 : ParkedLetters.weightOf(entry));
            }
        });
        if (parked.bytes() > before) {
            state.whenStored(outcome -> {
                // The refusal has cost the members their locks, so it must not come again soon.
                if (outcome.code() == ErrorCode.POLICY_VIOLATION || outcome.code() == ErrorCode.MESSAGE_TOO_LARGE) {
                    led.context().usage().pauseParking(led.nowMillis());
                }
            });
        }
    }
}
