package io.rookery.coordinator.consumer;

import io.rookery.coordinator.format.CurrentAssignment;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.TopicIdPartition;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves a member towards its target. It gives up partitions before it enters the target's epoch, and it gets a
 * partition only when nobody holds that.
 */
record Reconciliation(int groupEpoch, PartitionSet target, Predicate<TopicIdPartition> isHeld) {
    /** A member that has not said what it owns may own all that it was ever given. */
    CurrentAssignment next(CurrentAssignment assignment, @Nullable PartitionSet owned) {
        if (!assignment.revoking().isEmpty() && (owned == null || owned.overlaps(assignment.revoking()))) {
            return assignment;
        }
        PartitionSet surplus = assignment.assigned().minus(target);
        if (!surplus.isEmpty()) {
            // Even if it does not own them yet, the answer that gave them to it may still take effect.
            return new CurrentAssignment(
                    assignment.epoch(),
                    assignment.previousEpoch(),
                    assignment.assigned().minus(surplus),
                    surplus);
        }
        PartitionSet assigned = target.where(partition -> assignment.assigned().contains(partition)
                || assignment.revoking().contains(partition)
                || !isHeld.test(partition));
        int previousEpoch = assignment.epoch() == groupEpoch ? assignment.previousEpoch() : assignment.epoch();
        return new CurrentAssignment(groupEpoch, previousEpoch, assigned, PartitionSet.NONE);
    }

    /** A member that joins has stopped to do so, and takes up nothing from earlier answers: its word is final. */
    CurrentAssignment nextOnJoin(CurrentAssignment assignment, PartitionSet owned) {
        CurrentAssignment told = next(assignment, owned);
        return told.revoking().isEmpty() ? told : next(told, owned);
    }
}
