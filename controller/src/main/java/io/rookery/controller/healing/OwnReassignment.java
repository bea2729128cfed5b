package io.rookery.controller.healing;

import io.rookery.registry.topics.ReassignmentOwner;
import java.util.List;

/**
 * A reassignment that the controller starts, redirects, throttles anew or cancels by itself.
 *
 * @param partition as it was when this was decided; if it has changed since, nothing is done
 * @param target the replicas from before a running reassignment cancel that
 */
public record OwnReassignment(PartitionFacts partition, List<Integer> target, ReassignmentOwner owner, long throttle) {
    public boolean isCancellation() {
        return partition.assignment().isReassigning()
                && target.equals(partition.assignment().origin());
    }
}
