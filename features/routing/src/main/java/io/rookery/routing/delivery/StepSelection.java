package io.rookery.routing.delivery;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.timer.TimerEntry;
import io.rookery.routing.timer.TimerIndex;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongToIntFunction;

/**
 * The records of a route's next step, in the order of their delivery, and the cursor that covers them.
 *
 * @param timers taken from the index
 * @param scanned due as they were read
 * @param addedTimers how many of the records that were read are not due, and went into the index
 * @param isBehind whether due timers were left in the index
 */
record StepSelection(
        RouteCursor after, List<TimerEntry> timers, List<SourceRecord> scanned, int addedTimers, boolean isBehind) {
    // With the timers, it bounds a plan's size, and what a successor may have to read again.
    private static final int MAX_SCANNED_RECORDS = 4000;

    /** What a step may take: the timers that are due by the time, up to a number, and the records of the read. */
    record Limits(long nowMillis, int timers, int bytes) {}

    /**
     * Changes the index to go with the new cursor.
     *
     * @param read from the cursor's scan offset, at which the index must end
     */
    static StepSelection of(
            RouteCursor cursor,
            TimerIndex index,
            ReplicaRead read,
            DueTimes dueTimes,
            Limits limits,
            LongToIntFunction epochBefore) {
        DuePosition now = DuePosition.endOf(limits.nowMillis());
        var timerBudget = new StepBudget(limits.timers(), limits.bytes());
        List<TimerEntry> timers = index.takeWhile(cursor, entry -> {
            if (entry.position().isAfter(now) || timerBudget.isSpent()) {
                return false;
            }
            timerBudget.spend(entry.recordBytes());
            return true;
        });
        boolean isBehind = timerBudget.isSpent()
                && index.summary(cursor)
                        .first()
                        .filter(first -> !first.isAfter(now))
                        .isPresent();
        DuePosition reached = timers.isEmpty()
                ? cursor.watermark()
                : timers.get(timers.size() - 1).position();
        DuePosition watermark = isBehind ? reached : now;

        List<SourceRecord> scanned = new ArrayList<>();
        List<TimerEntry> added = new ArrayList<>();
        var scanBudget = new StepBudget(MAX_SCANNED_RECORDS, limits.bytes());
        ByteBuf scratch = Unpooled.buffer();
        long scanOffset = SourceLog.walk(read, record -> {
            if (scanBudget.isSpent()) {
                return false;
            }
            DuePosition due = dueTimes.of(record);
            if (due != null) {
                SourceRecord copy = SourceRecord.of(record, scratch);
                scanBudget.spend(copy.content().length);
                if (due.isAfter(watermark)) {
                    added.add(TimerEntry.of(due, copy.content()));
                } else {
                    scanned.add(copy);
                }
            }
            return true;
        });
        index.extend(added, scanOffset);

        int epoch = scanOffset == cursor.scanOffset() ? cursor.epoch() : epochBefore.applyAsInt(scanOffset);
        RouteCursor after = cursor.advancedTo(new RouteCursor.Mark(scanOffset, watermark), epoch);
        after = after.owingFrom(Math.min(scanOffset, index.summary(after).lowestOffset()));
        return new StepSelection(after, timers, scanned, added.size(), isBehind).without(cursor.copiedAhead());
    }

    /** The timers whose records must be read from the log. */
    List<Long> offsetsToLoad() {
        return timers.stream()
                .filter(timer -> !timer.carriesRecord())
                .map(TimerEntry::offset)
                .toList();
    }

    /** A timer whose record is neither carried nor loaded has been deleted by request. */
    List<SourceRecord> records(Map<Long, SourceRecord> loaded) {
        List<SourceRecord> records = new ArrayList<>(timers.size() + scanned.size());
        for (TimerEntry timer : timers) {
            SourceRecord record = timer.carriesRecord()
                    ? new SourceRecord(timer.offset(), timer.content())
                    : loaded.get(timer.offset());
            if (record != null) {
                records.add(record);
            }
        }
        records.addAll(scanned);
        return records;
    }

    private StepSelection without(Set<Long> copiedAhead) {
        if (copiedAhead.isEmpty()) {
            return this;
        }
        Set<Long> stillAhead = new HashSet<>(after.copiedAhead());
        timers.forEach(timer -> stillAhead.remove(timer.offset()));
        scanned.forEach(record -> stillAhead.remove(record.offset()));
        return new StepSelection(
                after.withCopiedAhead(stillAhead),
                timers.stream()
                        .filter(timer -> !copiedAhead.contains(timer.offset()))
                        .toList(),
                scanned.stream()
                        .filter(record -> !copiedAhead.contains(record.offset()))
                        .toList(),
                addedTimers,
                isBehind);
    }
}
