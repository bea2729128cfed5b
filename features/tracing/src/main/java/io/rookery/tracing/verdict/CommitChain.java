package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.trace.RangeEvent;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Puts a group's commits in one partition in order, without holes. Each commit names the offset before it, and the
 * coordinator the present one, so a commit whose note was lost still shows, though not who sent it.
 */
final class CommitChain {
    private CommitChain() {}

    static List<RangeNote> of(List<RangeNote> noted, Optional<GroupPositions.Committed> present) {
        List<RangeNote> sorted =
                new ArrayList<>(noted.stream().filter(note -> !isReplayed(note)).toList());
        for (RangeNote note : noted) {
            if (isReplayed(note) && sorted.stream().noneMatch(known -> makesNeedless(known, note))) {
                sorted.add(note);
            }
        }
        sorted.sort(Comparator.comparingLong(RangeNote::firstMillis));
        List<RangeNote> chain = new ArrayList<>();
        for (RangeNote note : sorted) {
            // It may have been lost long before, and belongs between the two in any case.
            bridge(chain, note.from(), note.firstMillis());
            chain.add(note);
        }
        present.filter(now -> !chain.isEmpty()
                        && now.commitMillis() >= chain.get(chain.size() - 1).lastMillis())
                .ifPresent(now -> bridge(chain, now.offset(), now.commitMillis()));
        return chain;
    }

    private static void bridge(List<RangeNote> chain, long offset, long millis) {
        RangeNote last = chain.isEmpty() ? null : chain.get(chain.size() - 1);
        if (last != null && last.to() != offset) {
            chain.add(RangeNote.of(
                    RangeEvent.REPLAYED_COMMIT,
                    last.partition(),
                    last.group(),
                    ClientIdentity.NONE,
                    new OffsetSpan(last.to(), offset),
                    millis));
        }
    }

    private static boolean isReplayed(RangeNote note) {
        return note.event() == RangeEvent.REPLAYED_COMMIT;
    }

    /** In a compacted log a later commit can pass for the first. */
    private static boolean makesNeedless(RangeNote known, RangeNote replayed) {
        return replayed.from() < 0
                ? known.firstMillis() <= replayed.firstMillis()
                : known.firstMillis() == replayed.firstMillis() && known.spans().equals(replayed.spans());
    }
}
