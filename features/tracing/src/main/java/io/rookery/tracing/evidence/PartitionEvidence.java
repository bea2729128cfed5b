package io.rookery.tracing.evidence;

import io.rookery.api.trace.GroupPositions;
import io.rookery.queues.state.StoredShareState;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.RangeNote;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What is known about one partition.
 *
 * @param notes in the order in which they were written
 * @param horizonMillis notes from before it were not read, or have expired; 0 if there are none such
 * @param queues by group
 */
public record PartitionEvidence(
        List<RangeNote> notes,
        List<CountNote> counts,
        List<NoteGap> gaps,
        long horizonMillis,
        List<GroupPositions.Committed> positions,
        Map<String, StoredShareState> queues,
        List<String> caveats) {
    /** Whether a note from between the two times could be missing. */
    public boolean hasGap(long fromMillis, long toMillis) {
        return (horizonMillis > 0 && fromMillis < horizonMillis)
                || gaps.stream().anyMatch(gap -> gap.overlaps(fromMillis, toMillis));
    }

    /** The gaps that a person should know of. */
    public Stream<NoteGap> gapsSince(long millis) {
        return gaps.stream().filter(gap -> !gap.isExpected() && gap.toMillis() >= millis);
    }
}
