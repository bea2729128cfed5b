package io.rookery.tracing.count;

import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.OffsetSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/** Turns the batches of a stable span of a log into count notes. */
public final class BatchCounter {
    /** No note has records of two such periods. */
    public static final long PERIOD_MILLIS = 600_000;

    private static final int MAX_SPANS_PER_NOTE = 4096;

    /** The times between which a batch must have been stored. Its own timestamp is a producer's word. */
    public record TimeBounds(LongUnaryOperator earliestAt, long latestMillis) {}

    private final int partition;
    private final OffsetSpan span;
    private final TimeBounds bounds;
    private final Optional<RecordExpiry> expiry;
    private final long expiredByMillis;
    private final List<CountNote> notes = new ArrayList<>();
    private final List<OffsetSpan> aborted = new ArrayList<>();
    private final List<OffsetSpan> empty = new ArrayList<>();
    private CountCursor noted;
    private long next;
    private long millis = -1;
    private int leaderEpoch = -1;
    private long plainOffset;
    private long expiring;
    private long firstExpiry = Long.MAX_VALUE;
    private long lastExpiry;

    /** Of the records that expire, it counts those that do so by the given time. */
    public BatchCounter(
            int partition,
            CountCursor from,
            long to,
            TimeBounds bounds,
            Optional<RecordExpiry> expiry,
            long expiredByMillis) {
        this.partition = partition;
        this.bounds = bounds;
        this.expiry = expiry;
        this.expiredByMillis = expiredByMillis;
        span = new OffsetSpan(from.offset(), to);
        noted = from;
        next = from.offset();
        plainOffset = from.plainOffset();
    }

    public void add(ReplicaRead read) {
        for (ReadBatch each : read.batches()) {
            RecordBatch batch = each.batch();
            if (next < span.to() && batch.lastOffset() >= next) {
                add(each, batch);
            }
        }
    }

    /** Whatever lies between the last batch and the span's end was compacted away. Call it only after a whole walk. */
    public List<CountNote> finish() {
        if (next < span.to()) {
            millis = millis < 0 ? Math.max(noted.millis(), 0) : millis;
            pass(empty, span.to());
        }
        cut();
        return notes;
    }

    private void add(ReadBatch read, RecordBatch batch) {
        long earliest = Math.max(bounds.earliestAt().applyAsLong(batch.lastOffset()), Math.max(millis, 0));
        long claimed = batch.takeTime().orElse(batch.maxTimestamp());
        long stored = Math.min(Math.max(claimed, earliest), bounds.latestMillis());
        if (stored / PERIOD_MILLIS != millis / PERIOD_MILLIS || aborted.size() + empty.size() >= MAX_SPANS_PER_NOTE) {
            cut();
        }
        millis = next == noted.offset() ? stored : millis;
        leaderEpoch = batch.leaderEpoch();
        boolean isAborted = read.kind() == ReadBatch.Kind.ABORTED;
        if (read.kind() == ReadBatch.Kind.CONTROL) {
            pass(empty, batch.lastOffset() + 1);
        } else if (!batch.isOld() && batch.isComplete() && (isAborted || expiry.isEmpty())) {
            pass(empty, batch.baseOffset());
            passRecords(isAborted, batch.lastOffset() + 1);
        } else {
            addRecords(batch, isAborted);
        }
    }

    private void addRecords(RecordBatch batch, boolean isAborted) {
        try (var records = RecordCursor.open(batch)) {
            while (records.next()) {
                if (records.offset() >= next && records.offset() < span.to()) {
                    pass(empty, records.offset());
                    passRecords(isAborted, records.offset() + 1);
                    if (!isAborted && expiry.isPresent()) {
                        addExpiry(expiry.get().expiryMillis(records));
                    }
                }
            }
        }
        pass(empty, batch.lastOffset() + 1);
    }

    private void addExpiry(long expiryMillis) {
        if (expiryMillis != RecordExpiry.NEVER && expiryMillis <= expiredByMillis) {
            expiring++;
            firstExpiry = Math.min(firstExpiry, expiryMillis);
            lastExpiry = Math.max(lastExpiry, expiryMillis);
        }
    }

    private void passRecords(boolean areAborted, long to) {
        if (areAborted) {
            pass(aborted, to);
        } else {
            next = Math.max(next, Math.min(to, span.to()));
        }
    }

    private void pass(List<OffsetSpan> spans, long to) {
        long end = Math.min(to, span.to());
        if (end > next) {
            boolean joins = !spans.isEmpty() && spans.get(spans.size() - 1).to() == next;
            spans.add(new OffsetSpan(joins ? spans.remove(spans.size() - 1).from() : next, end));
            next = end;
            plainOffset = end;
        }
    }

    private void cut() {
        if (next == noted.offset()) {
            return;
        }
        var note = new CountNote(
                partition,
                new OffsetSpan(noted.offset(), next),
                millis,
                noted.millis(),
                leaderEpoch,
                plainOffset,
                List.copyOf(aborted),
                List.copyOf(empty),
                expiring == 0 ? CountNote.Expiries.NONE : new CountNote.Expiries(expiring, firstExpiry, lastExpiry));
        notes.add(note);
        noted = noted.after(note);
        aborted.clear();
        empty.clear();
        expiring = 0;
        firstExpiry = Long.MAX_VALUE;
        lastExpiry = 0;
    }
}
