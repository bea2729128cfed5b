package io.rookery.tracing.note;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import java.util.List;

/**
 * What one client or group did to some offsets between two times.
 *
 * @param spans in order. A commit has one, from the old offset to the new, either of which may be missing
 * @param isExact if not, it has one span, and the event concerns only some of the offsets in it
 * @param number a writer's producer id; where a fetching connection stood before, or -1; a queue's delivery count
 * @param leaderEpoch in which records were stored
 */
public record RangeNote(
        RangeEvent event,
        int partition,
        String group,
        ClientIdentity client,
        List<OffsetSpan> spans,
        boolean isExact,
        long firstMillis,
        long lastMillis,
        long number,
        int leaderEpoch,
        String detail)
        implements TraceNote {
    /** For what has no number, epoch or detail. */
    public static RangeNote of(
            RangeEvent event, int partition, String group, ClientIdentity client, OffsetSpan span, long millis) {
        return new RangeNote(event, partition, group, client, List.of(span), true, millis, millis, -1, -1, "");
    }

    public long from() {
        return spans.get(0).from();
    }

    public long to() {
        return spans.get(spans.size() - 1).to();
    }

    public boolean covers(long offset) {
        return spans.stream().anyMatch(span -> span.contains(offset));
    }

    /** Whether a fetch began elsewhere than where its connection stood. */
    public boolean isJump() {
        return event == RangeEvent.FETCHED && isExact && number >= 0 && number != from();
    }

    @Override
    public int weight() {
        return spans.size();
    }
}
