package io.rookery.routing.cursor;

import io.rookery.protocol.Uuid;
import java.util.List;

/**
 * What one step of a route writes. It is stored before any of it is written, and gives each record its sequence number.
 * So whoever carries it out, a deposed leader too, sends the same record under the same number, and the target takes
 * each once. How the records are split into batches does not matter.
 *
 * @param after the route's cursor once all is written
 */
public record StepPlan(RouteCursor after, String target, Uuid targetId, long producerId, List<Share> shares) {
    /**
     * The records for one partition of the target.
     *
     * @param targetOffset no copy of this share lies below it
     * @param sourceOffsets in the order of their sequence numbers
     */
    public record Share(int partition, int baseSequence, long targetOffset, List<Long> sourceOffsets) {}
}
