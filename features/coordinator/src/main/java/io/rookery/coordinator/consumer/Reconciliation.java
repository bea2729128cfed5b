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
    CurrentAssignment next(CurrentAssignment holding, @Nullable PartitionSet owned) {
        if (!holding.revoking().isEmpty() && (owned == null || owned.overlaps(holding.revoking()))) {
            return holding;
        }
        PartitionSet surplus = holding.assigned().minus(target);
        if (!surplus.isEmpty()) {
            // Even if it does not own them yet, the answer that gave them to it may still take effect.
            return new CurrentAssignment(
                    holding.epoch(), holding.previousEpoch(), holding.assigned().minus(surplus), surplus);
        }
        PartitionSet assigned = target.where(partition -> holding.assigned().contains(partition)
                || holding.revoking().contains(partition)
                || !isHeld.test(partition));
        int previousEpoch = holding.epoch() == groupEpoch ? holding.previousEpoch() : holding.epoch();
        return new CurrentAssignment(groupEpoch, previousEpoch, assigned, PartitionSet.NONE);
    }

    /** A member that joins has stopped to do so, and takes up nothing from earlier answers: its word is final. */
    CurrentAssignment nextOnJoin(CurrentAssignment holding, PartitionSet owned) {
        CurrentAssignment told = next(holding, owned);
        return told.revoking().isEmpty() ? told : next(told, owned);
    }
}
