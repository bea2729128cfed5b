package io.rookery.tracing.evidence;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.tracing.count.BatchCounter;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.note.TraceNote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds the notes of one partition as they are read. It drops what no question needs, and once they are many, it joins
 * those of steady writing and reading within each period, so that a week of them fits in memory.
 */
final class NoteFolder {
    private static final int UNFOLDED_NOTES = 2000;

    private record Series(RangeEvent event, String group, ClientIdentity client) {}

    final List<RangeNote> notes = new ArrayList<>();
    final List<CountNote> counts = new ArrayList<>();
    private final Map<Series, Integer> latest = new HashMap<>();
    private final Set<String> begunQueues = new HashSet<>();
    private final long tracedOffset;

    /** The notes that cover the traced offset stay as they are. It may be -1. */
    NoteFolder(long tracedOffset) {
        this.tracedOffset = tracedOffset;
    }

    /** Returns how much more it holds. */
    int add(TraceNote note) {
        return note instanceof CountNote count ? add(count) : add((RangeNote) note);
    }

    private int add(CountNote next) {
        CountNote last = counts.size() < UNFOLDED_NOTES ? null : counts.get(counts.size() - 1);
        if (last == null
                || !isPlain(last)
                || !isPlain(next)
                || last.span().to() != next.span().from()
                || last.leaderEpoch() != next.leaderEpoch()
                || !isSamePeriod(last.millis(), next.millis())) {
            counts.add(next);
            return next.weight();
        }
        counts.set(
                counts.size() - 1,
                new CountNote(
                        last.partition(),
                        new OffsetSpan(last.span().from(), next.span().to()),
                        last.millis(),
                        last.previousMillis(),
                        next.leaderEpoch(),
                        next.plainOffset(),
                        List.of(),
                        List.of(),
                        CountNote.Expiries.NONE));
        return 0;
    }

    private int add(RangeNote next) {
        // It tells where a queue began, should the notes of its outcomes be lost.
        boolean isFirstDelivery =
                next.event() == RangeEvent.ACQUIRED && next.number() == 1 && begunQueues.add(next.group());
        if (!next.covers(tracedOffset) && !isCounted(next) && !isFirstDelivery) {
            return 0;
        }
        // A group's commits form one series, so that none is moved past another.
        var series = next.event().isCommit()
                ? new Series(RangeEvent.MEMBER_COMMIT, next.group(), ClientIdentity.NONE)
                : new Series(next.event(), next.group(), next.client());
        Integer at = latest.get(series);
        if (at == null || notes.size() < UNFOLDED_NOTES || !continues(notes.get(at), next)) {
            latest.put(series, notes.size());
            notes.add(next);
            return next.weight();
        }
        RangeNote last = notes.get(at);
        notes.set(
                at,
                new RangeNote(
                        last.event(),
                        last.partition(),
                        last.group(),
                        last.client(),
                        List.of(new OffsetSpan(last.from(), next.to())),
                        true,
                        last.firstMillis(),
                        next.lastMillis(),
                        last.number(),
                        last.leaderEpoch(),
                        last.detail()));
        return 0;
    }

    private static boolean isCounted(RangeNote note) {
        return switch (note.event()) {
            case STORED, RELEASED, LOCK_EXPIRED, ABANDONED, DEAD_LETTERED, REDRIVEN -> false;
            case ACQUIRED -> note.number() > 1;
            default -> true;
        };
    }

    private boolean continues(RangeNote last, RangeNote next) {
        boolean isSteady =
                switch (next.event()) {
                    case FETCHED -> !next.isJump();
                    case MEMBER_COMMIT, OUTSIDER_COMMIT, TRANSACTION_COMMIT, ACCEPTED, PASSED_OVER -> true;
                    default -> false;
                };
        return isSteady
                && isForward(last)
                && isForward(next)
                && last.event() == next.event()
                && last.client().equals(next.client())
                && last.to() == next.from()
                && isSamePeriod(last.firstMillis(), next.firstMillis());
    }

    private boolean isForward(RangeNote note) {
        return note.isExact()
                && note.spans().size() == 1
                && note.from() >= 0
                && note.to() > note.from()
                && !note.covers(tracedOffset);
    }

    private boolean isPlain(CountNote note) {
        return note.weight() == 1
                && note.expiries().records() == 0
                && !note.span().contains(tracedOffset);
    }

    private static boolean isSamePeriod(long millis, long other) {
        return millis / BatchCounter.PERIOD_MILLIS == other / BatchCounter.PERIOD_MILLIS;
    }
}
