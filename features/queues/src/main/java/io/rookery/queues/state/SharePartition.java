package io.rookery.queues.state;

import static io.rookery.queues.state.RecordState.ACQUIRED;
import static io.rookery.queues.state.RecordState.AVAILABLE;
import static io.rookery.queues.state.RecordState.BACKING_OFF;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.state.DeliveryListener.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One group's records in one partition. Offsets from the end offset on are new. Below it, only the unfinished ones are
 * kept, so a slow record costs one range however far the others get ahead of it.
 *
 * <p>Nothing is ever rolled back: if a change cannot be stored, the whole object is dropped and loaded again. Times
 * are monotonic.
 */
public final class SharePartition {
    /** Stands for no offset, and for no deadline. */
    public static final long NONE = Long.MAX_VALUE;

    private final UnfinishedRanges ranges = new UnfinishedRanges();
    private final StatePages pages;
    private final ParkedLetters parked;
    private final DeliveryListener listener;
    private DeliveryRules rules;
    private long endOffset;
    private long dead;
    private long removedByRetention;
    private RedriveMarks redriveMarks;
    private boolean hasNewMark;
    // Nothing below it is available or backs off. Thousands of dead letters may be owed there.
    private long sweptBelow;

    public SharePartition(
            StoredShareState stored, DeliveryRules rules, DeliveryListener listener, long nowMillis, long wallMillis) {
        this.rules = rules;
        this.listener = listener;
        pages = new StatePages(stored);
        parked = new ParkedLetters(stored.parked());
        endOffset = stored.head().endOffset();
        dead = stored.head().dead();
        redriveMarks = stored.redriveMarks();
        removedByRetention = stored.head().removedByRetention();
        // A clock that was far ahead must not park a record for years.
        long longestWait = rules.backOffMillis().stream().max(Long::compare).orElse(0L) + 1;
        for (RecordRange range : stored.ranges()) {
            ranges.put(
                    range.state() == BACKING_OFF
                            ? range.until(nowMillis + Math.min(longestWait, range.deadlineMillis() - wallMillis))
                            : range);
        }
    }

    /** Locks and waits that have begun keep their length. */
    public void configure(DeliveryRules changed) {
        rules = changed;
    }

    public long endOffset() {
        return endOffset;
    }

    public int rangeCount() {
        return ranges.count();
    }

    public boolean isAnyHeld() {
        return ranges.acquired.records() > 0;
    }

    public boolean isAnyHeldBy(String member) {
        return ranges.isAnyHeldBy(member);
    }

    /** The first offset from this one on that could be acquired if the log has it, or {@link #NONE}. */
    public long nextAvailable(long from, boolean takesNew) {
        if (ranges.acquired.records() >= rules.maxLocks()) {
            return NONE;
        }
        RecordRange again = ranges.available.reaching(from);
        if (again != null) {
            return Math.max(from, again.first());
        }
        return takesNew && from <= endOffset ? endOffset : NONE;
    }

    /** Takes what it can of one batch, from an offset within it on. Returns the ranges, in order. */
    public List<RecordRange> acquire(
            Acquisition fetch, DeliverableOffsets batch, long from, boolean takesNew, long nowMillis) {
        List<RecordRange> taken = new ArrayList<>(1);
        long at = nextAvailable(from, takesNew);
        while (at <= batch.lastOffset() && fetch.room() > 0) {
            RecordRange again = ranges.available.reaching(at);
            boolean isNew = again == null;
            long end = again == null ? batch.lastOffset() + 1 : Math.min(again.last(), batch.lastOffset()) + 1;
            long deliverable = batch.nextDeliverable(at, isNew);
            if (deliverable > at) {
                end = Math.min(end, deliverable);
                skip(at, end);
            } else {
                long room = Math.min(fetch.room(), rules.maxLocks() - ranges.acquired.records());
                int deliveries = again == null ? 0 : again.deliveries();
                end = Math.min(end, batch.nextUndeliverable(at, isNew));
                if (rules.isSuspect(deliveries)) {
                    fetch.close();
                    if (!fetch.isEmpty()) {
                        break;
                    }
                    room = Math.min(room, rules.lotSize(deliveries, Math.min(end - at, fetch.maxRecords())));
                }
                end = Math.min(end, at + room);
                var held = new RecordRange(
                        at, end - 1, ACQUIRED, deliveries + 1, fetch.member(), nowMillis + rules.lockMillis());
                ranges.put(held);
                endOffset = Math.max(endOffset, end);
                fetch.addRecords(held.size());
                taken.add(held);
                listener.on(Event.ACQUIRED, held);
            }
            at = nextAvailable(end, takesNew);
        }
        return taken;
    }

    /** The log has no record for the group from one offset to below another. */
    public void skip(long from, long end) {
        for (RecordRange range : ranges.within(from, end - 1)) {
            if (range.state() == AVAILABLE || range.state() == BACKING_OFF) {
                finish(range, Event.SKIPPED);
            }
        }
        if (from <= endOffset && endOffset < end) {
            passNew(end, Event.SKIPPED);
        }
    }

    /**
     * Applies all of them or none.
     *
     * @throws ApiException with INVALID_RECORD_STATE, unless the member holds every one of the records
     */
    public void acknowledge(String member, Acknowledgements acknowledgements, long nowMillis) {
        advanceTime(nowMillis);
        if (acknowledgements.renews() && !rules.allowsRenewal()) {
            throw new ApiException(
                    ErrorCode.INVALID_RECORD_STATE,
                    "This group's locks cannot be renewed. Set its share.renew.acknowledge.enable to true.");
        }
        acknowledgements.ranges().forEach(range -> requireHeld(member, range));
        for (Acknowledgements.Range acknowledged : acknowledgements.ranges()) {
            for (RecordRange held : ranges.within(acknowledged.first(), acknowledged.last())) {
                switch (acknowledged.type()) {
                    case GAP -> finish(held, Event.SKIPPED);
                    case ACCEPT -> finish(held, Event.ACCEPTED);
                    case RELEASE -> retry(held, Event.RELEASED, nowMillis);
                    case REJECT -> giveUp(held, Event.REJECTED, RecordState.REJECTED);
                    case RENEW -> {
                        ranges.put(held.until(nowMillis + rules.lockMillis()));
                        listener.on(Event.RENEWED, held);
                    }
                }
            }
        }
    }

    /** The member's session has ended. */
    public void releaseAll(String member, long nowMillis) {
        ranges.acquired.ranges().stream()
                .filter(held -> held.member().equals(member))
                .toList()
                .forEach(held -> retry(held, Event.ABANDONED, nowMillis));
    }

    /** When {@link #advanceTime} next has something to do, or {@link #NONE}. */
    public long nextDeadline() {
        return Math.min(deadlineOf(ranges.acquired), deadlineOf(ranges.backingOff));
    }

    /** Ends the locks and the back-offs that are due. */
    public void advanceTime(long nowMillis) {
        for (RecordRange held = ranges.acquired.first();
                held != null && held.deadlineMillis() <= nowMillis;
                held = ranges.acquired.first()) {
            retry(held, Event.LOCK_EXPIRED, nowMillis);
        }
        for (RecordRange due = ranges.backingOff.first();
                due != null && due.deadlineMillis() <= nowMillis;
                due = ranges.backingOff.first()) {
            // Its stored form, with a time that has passed, says the same.
            ranges.put(RecordRange.of(due.first(), due.last(), AVAILABLE, due.deliveries()));
        }
    }

    /** Counts what has left the log unfinished. A member may still finish what it holds, and dead letters are still owed. */
    public void advanceLogStart(long logStartOffset) {
        if (Math.max(sweptBelow, ranges.firstOffset(endOffset)) >= logStartOffset) {
            return;
        }
        for (RecordRange range : ranges.within(sweptBelow, logStartOffset - 1)) {
            if (range.state() == AVAILABLE || range.state() == BACKING_OFF) {
                removedByRetention += range.size();
                finish(range, Event.REMOVED_BY_RETENTION);
            }
        }
        sweptBelow = logStartOffset;
        if (endOffset < logStartOffset) {
            removedByRetention += logStartOffset - endOffset;
            passNew(logStartOffset, Event.REMOVED_BY_RETENTION);
        }
    }

    /** The log was cut here, so whatever it has from here on is new. */
    public void truncateTo(long offset) {
        if (offset < endOffset) {
            ranges.clear(offset, endOffset);
            parked.remove(offset, endOffset);
            pages.touch(offset, endOffset);
            endOffset = offset;
            sweptBelow = Math.min(sweptBelow, offset);
        }
    }

    /** The first records from this offset on whose dead letters are owed. */
    public Optional<RecordRange> nextArchiving(long from) {
        return Optional.ofNullable(ranges.archiving.reaching(from)).map(range -> range.within(from, NONE));
    }

    public boolean owesDeadLetter(long offset) {
        return nextArchiving(offset).filter(range -> range.first() == offset).isPresent();
    }

    public ParkedLetters parked() {
        return parked;
    }

    public boolean isAnyArchiving() {
        return ranges.archiving.records() > 0;
    }

    /** The dead letters of these records are written, or no longer wanted. */
    public void archive(RecordRange range, boolean written) {
        parked.remove(range.first(), range.last());
        finish(range, written ? Event.DEAD_LETTERED : Event.SKIPPED);
    }

    public boolean isFinished(long offset) {
        return offset < endOffset && ranges.within(offset, offset).isEmpty();
    }

    /** Makes a finished record available with a fresh count. */
    public void redrive(long offset) {
        RecordRange range = RecordRange.of(offset, offset, AVAILABLE, 0);
        change(range);
        dead = Math.max(0, dead - 1);
        listener.on(Event.REDRIVEN, range);
    }

    public RedriveMarks redriveMarks() {
        return redriveMarks;
    }

    public void mark(RedriveMarks.Mark mark) {
        redriveMarks = redriveMarks.with(mark);
        hasNewMark = true;
    }

    public ShareSummary summary(long logEndOffset) {
        return new ShareSummary(
                ranges.firstOffset(endOffset),
                ranges.available.records() + Math.max(0, logEndOffset - endOffset),
                ranges.acquired.records(),
                ranges.backingOff.records(),
                ranges.archiving.records(),
                dead,
                removedByRetention);
    }

    /** Whether anything but an acquisition has happened since {@link #takeChanges}. */
    public boolean hasChanges() {
        return pages.isTouched() || hasNewMark || parked.hasChanges();
    }

    /** What to write, in one atomic step, so that the store has this state. */
    public StateChanges takeChanges(EpochHistory epochs, long nowMillis, long wallMillis) {
        StateChanges changes = parked.addChangesTo(pages.takeChanges(
                new StoredShareState.Head(endOffset, epochs, dead, removedByRetention),
                ranges,
                wallMillis - nowMillis));
        if (!hasNewMark) {
            return changes;
        }
        hasNewMark = false;
        Map<Long, Bytes> puts = new TreeMap<>(changes.puts());
        puts.put(RedriveMarks.KEY, redriveMarks.write());
        return new StateChanges(puts, changes.deletes());
    }

    private void requireHeld(String member, Acknowledgements.Range acknowledged) {
        long expected = acknowledged.first();
        // A client may report as gaps the offsets between its records, which were skipped here already.
        boolean mayBeFinished = acknowledged.type() == AcknowledgeType.GAP && acknowledged.last() < endOffset;
        for (RecordRange range : ranges.within(acknowledged.first(), acknowledged.last())) {
            if (range.first() != expected && !mayBeFinished) {
                throw notHeld(expected);
            }
            if (range.state() != ACQUIRED || !range.member().equals(member)) {
                throw notHeld(range.first());
            }
            expected = range.last() + 1;
        }
        if (expected <= acknowledged.last() && !mayBeFinished) {
            throw notHeld(expected);
        }
    }

    private ApiException notHeld(long offset) {
        return new ApiException(
                ErrorCode.INVALID_RECORD_STATE,
                ("This member does not hold offset %d: its lock of %d ms ran out, the leader changed, or it was acknowledged before."
                                + " If records take longer, renew their locks or raise share.record.lock.duration.ms.")
                        .formatted(offset, rules.lockMillis()));
    }

    private void retry(RecordRange held, Event cause, long nowMillis) {
        listener.on(cause, held);
        if (held.deliveries() >= rules.deliveryLimit()) {
            giveUp(held, Event.EXHAUSTED, RecordState.EXHAUSTED);
            return;
        }
        long wait = rules.backOffAfter(held.deliveries());
        // The clock's reading is rounded down, which must not shorten the wait.
        change(
                wait == 0
                        ? RecordRange.of(held.first(), held.last(), AVAILABLE, held.deliveries())
                        : new RecordRange(
                                held.first(), held.last(), BACKING_OFF, held.deliveries(), "", nowMillis + wait + 1));
    }

    private void giveUp(RecordRange held, Event cause, RecordState archiving) {
        dead += held.size();
        if (rules.hasDeadLetters()) {
            change(RecordRange.of(held.first(), held.last(), archiving, held.deliveries()));
            listener.on(cause, held);
        } else {
            finish(held, cause);
        }
    }

    private void change(RecordRange range) {
        sweptBelow = Math.min(sweptBelow, range.first());
        ranges.put(range);
        pages.touch(range.first(), range.last());
    }

    private void finish(RecordRange range, Event outcome) {
        ranges.clear(range.first(), range.last());
        pages.touch(range.first(), range.last());
        listener.on(outcome, range);
    }

    private void passNew(long end, Event reason) {
        RecordRange passed = RecordRange.of(endOffset, end - 1, AVAILABLE, 0);
        endOffset = end;
        pages.touch(passed.first(), passed.last());
        listener.on(reason, passed);
    }

    private static long deadlineOf(UnfinishedRanges.Index timed) {
        RecordRange first = timed.first();
        return first == null ? NONE : first.deadlineMillis();
    }
}
