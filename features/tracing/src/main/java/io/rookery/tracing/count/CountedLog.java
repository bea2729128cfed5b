package io.rookery.tracing.count;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.runtime.Stages;
import io.rookery.tracing.gather.NoteCollector;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.NoteKey;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.note.TraceNote;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Counts one log while this broker leads it. Records outside transactions are counted by their offsets, and only the
 * others are read again. All but {@link #changed} runs on the trace's lane.
 */
final class CountedLog implements ReplicaWatcher {
    // More than so many old offsets are left for an audit to count, if one ever asks.
    private static final long MAX_BACKLOG = 1_000_000;
    // The same for a log that was never counted, or an upgrade would have every broker read its whole disk.
    private static final long MAX_FIRST_BACKLOG = 1000;

    private final Replica replica;
    private final RecordCounter counter;
    private volatile boolean isDue;
    private volatile boolean wasOff;
    private volatile long dueMillis;
    private volatile long startMovedMillis;
    private CompletableFuture<Void> pass = completedFuture(null);
    private boolean hasNextPass;
    private @Nullable CountCursor cursor;
    private int cursorEpoch = -1;
    // The latest cursor whose notes are on their way, and the latest that the store has taken.
    private @Nullable CountCursor offered;
    private @Nullable CountCursor stored;
    private boolean isStoring;
    // The offsets from here on have been committed since dueMillis.
    private long liveOffset;

    CountedLog(Replica replica, RecordCounter counter) {
        this.replica = replica;
        this.counter = counter;
    }

    @Override
    public void changed(Change change) {
        boolean matters = change == Change.HIGH_WATERMARK || change == Change.START_OFFSET || change == Change.ROLE;
        if (!matters || (isDue && change != Change.START_OFFSET) || !replica.isLeader()) {
            return;
        }
        NoteCollector collector = counter.collector();
        if (!collector.isEnabled()) {
            if (!wasOff) {
                wasOff = true;
            }
            return;
        }
        if (change == Change.START_OFFSET) {
            startMovedMillis = collector.wallMillis();
        }
        if (replica.log().endOffset() > 0) {
            becomeDue();
        }
    }

    /** An interval ends without a count, so only the records themselves can tell when they came. */
    void fallBehind() {
        wasOff = true;
    }

    Optional<CountCursor> cursor() {
        return Optional.ofNullable(cursorEpoch == replica.term().epoch() ? cursor : null);
    }

    /** Counts up to the last stable offset. The stage never fails, and does not wait for the notes to be written. */
    CompletableFuture<Void> count() {
        if (pass.isDone()) {
            pass = runPass();
        } else if (!hasNextPass) {
            hasNextPass = true;
            pass = pass.thenCompose(done -> {
                hasNextPass = false;
                return runPass();
            });
        }
        return pass;
    }

    private void becomeDue() {
        if (!isDue) {
            dueMillis = counter.collector().wallMillis();
            isDue = true;
            counter.onDue(this);
        }
    }

    private CompletableFuture<Void> runPass() {
        long sinceMillis = isDue ? dueMillis : counter.collector().wallMillis();
        isDue = false;
        if (!replica.isLeader()
                || !counter.collector().isEnabled()
                || replica.log().topicId().isZero()) {
            cursor = null;
            return completedFuture(null);
        }
        return completedFuture(replica.term().epoch())
                .thenCompose(epoch -> countIn(epoch, sinceMillis))
                .exceptionally(failure -> {
                    // Storage, the store and the term fail in this way. The next pass reads what this one has left.
                    if (!(Stages.cause(failure) instanceof ApiException)) {
                        RecordCounter.LOG.warn("Cannot count the records of {}", replica.id(), failure);
                    } else if (replica.isLeader()) {
                        becomeDue();
                    }
                    return null;
                });
    }

    private CompletionStage<Void> countIn(int epoch, long sinceMillis) {
        Log log = replica.log();
        long stable = log.lastStableOffset();
        long highWatermark = log.highWatermark();
        long live = wasOff
                ? highWatermark
                : Math.max(
                        cursorEpoch == epoch ? liveOffset : 0,
                        replica.termStart().offset());
        wasOff = false;
        liveOffset = highWatermark;
        if (cursorEpoch != epoch) {
            cursor = null;
            cursorEpoch = epoch;
        }
        var pending = new Pending(epoch, live, stable, sinceMillis);
        CountCursor known = cursor;
        return known != null
                ? countFrom(known, pending, MAX_BACKLOG)
                : counter.load(log)
                        .thenComposeAsync(
                                loaded -> loaded.isPresent()
                                        ? countFrom(loaded.get().checkedAgainst(log), pending, MAX_BACKLOG)
                                        : countFrom(firstCursor(log), pending, MAX_FIRST_BACKLOG),
                                counter.collector()::execute)
                        .thenRun(this::hurry);
    }

    /** What one pass is to count: up to the end, of which the offsets from the live one on came since that time. */
    private record Pending(int epoch, long liveOffset, long endOffset, long sinceMillis) {}

    /** A log that this broker has had from its first record is known whole, even if that record is gone. */
    private static CountCursor firstCursor(Log log) {
        return CountCursor.at(log.plainOffset() == 0 ? 0 : log.startOffset());
    }

    private CompletionStage<Void> countFrom(CountCursor from, Pending pending, long maxBacklog) {
        // It may have waited for its turn.
        replica.requireLeader(pending.epoch());
        Log log = replica.log();
        if (from.offset() >= pending.liveOffset()
                && log.plainOffset() <= from.offset()
                && replica.policy().expiry().isEmpty()) {
            finish(from, from, plainNote(from, pending.endOffset(), pending.sinceMillis()), log.startOffset());
            return completedFuture(null);
        }
        return counter.walks().run(() -> countByReading(from, pending, maxBacklog));
    }

    private CompletionStage<Void> countByReading(CountCursor from, Pending pending, long maxBacklog) {
        replica.requireLeader(pending.epoch());
        Log log = replica.log();
        long start = log.startOffset();
        boolean isPlain = log.plainOffset() <= from.offset();
        long end = Math.max(pending.endOffset(), from.offset());
        List<CountNote> notes = new ArrayList<>();
        CountCursor first = from;
        if (pending.liveOffset() - from.offset() > maxBacklog) {
            first = from.skippingTo(Math.min(Math.max(pending.liveOffset(), start), end), isPlain);
        } else if (from.offset() < start && isPlain) {
            notes.addAll(plainNote(from, Math.min(start, end), pending.sinceMillis()));
            first = notes.isEmpty() ? from : from.after(notes.get(0));
        } else if (from.offset() < start) {
            first = from.skippingTo(Math.min(start, end), false);
        }
        CountCursor scanned = first;
        var bounds = new BatchCounter.TimeBounds(
                offset -> offset >= pending.liveOffset() ? pending.sinceMillis() : scanned.millis(),
                counter.collector().wallMillis());
        var batches = new BatchCounter(
                replica.id().partition(), scanned, end, bounds, replica.policy().expiry(), Long.MAX_VALUE);
        return counter.walker()
                .walk(
                        replica,
                        pending.epoch(),
                        new OffsetSpan(scanned.offset(), end),
                        true,
                        () -> completedFuture(null),
                        read -> {
                            batches.add(read);
                            return true;
                        })
                .thenAcceptAsync(
                        reached -> {
                            notes.addAll(batches.finish());
                            finish(from, scanned, notes, start);
                            hurry();
                        },
                        counter.collector()::execute);
    }

    private List<CountNote> plainNote(CountCursor from, long to, long millis) {
        return to <= from.offset()
                ? List.of()
                : List.of(new CountNote(
                        replica.id().partition(),
                        new OffsetSpan(from.offset(), to),
                        millis,
                        from.millis(),
                        replica.log().epochAt(to - 1),
                        from.plainOffset(),
                        List.of(),
                        List.of(),
                        CountNote.Expiries.NONE));
    }

    private void finish(CountCursor before, CountCursor skipped, List<CountNote> counts, long start) {
        CountCursor counted = counts.isEmpty() ? skipped : skipped.after(counts.get(counts.size() - 1));
        List<TraceNote> notes = new ArrayList<>(counts);
        if (start > before.startOffset()) {
            long millis = startMovedMillis > 0
                    ? startMovedMillis
                    : counter.collector().wallMillis();
            startMovedMillis = 0;
            var removed = new OffsetSpan(before.startOffset(), start);
            notes.add(RangeNote.of(
                    RangeEvent.REMOVED, replica.id().partition(), "", ClientIdentity.NONE, removed, millis));
            counted = counted.startingAt(start);
            counter.onRemoval(replica);
        }
        CountCursor next = counted;
        cursor = next;
        if (!notes.isEmpty()) {
            counter.collector().add(noteKey(), notes).thenAccept(taken -> {
                if (taken) {
                    offered = next;
                    storeCursor();
                } else {
                    cursor = null;
                    becomeDue();
                }
            });
            counter.collector().endIntervalInTime();
        }
    }

    /** One at a time, so that nothing piles up while the notes or the store are unavailable. */
    private void storeCursor() {
        CountCursor next = offered;
        if (isStoring || next == null || (stored != null && !next.isWorthStoringAfter(stored))) {
            return;
        }
        isStoring = true;
        offered = null;
        counter.collector()
                .written(noteKey())
                .thenCompose(written -> counter.store(replica.log(), next))
                .whenCompleteAsync(
                        (done, failure) -> {
                            isStoring = false;
                            stored = failure == null ? next : null;
                            storeCursor();
                        },
                        counter.collector()::execute);
    }

    /** The interval that began this pass has ended without its notes. */
    private void hurry() {
        counter.collector().hurry(true);
    }

    private NoteKey noteKey() {
        return NoteKey.of(replica.log().topicId(), replica.id().partition());
    }
}
