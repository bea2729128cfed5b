package io.rookery.healing.loop;

import io.rookery.controller.healing.PartitionFacts;
import io.rookery.protocol.TopicPartition;
import java.util.List;

/**
 * What a policy wants done, and what it would do but may not.
 *
 * @param lookAgainMillis when it wants to be asked again even if nothing changes, or {@link #NEVER}
 */
public record HealingDecision(List<Action> actions, List<Hold> holds, long lookAgainMillis) {
    public static final long NEVER = Long.MAX_VALUE;
    public static final HealingDecision NOTHING = new HealingDecision(List.of(), List.of(), NEVER);

    /**
     * Starts or redirects a reassignment. The loop gives it its throttle.
     *
     * @param reason for the operator: a clause without a full stop
     */
    public record Action(PartitionFacts partition, List<Integer> target, String reason) {
        public static Action cancel(PartitionFacts partition, String reason) {
            return new Action(partition, partition.assignment().origin(), reason);
        }

        public boolean isCancellation() {
            return partition.assignment().isReassigning()
                    && target.equals(partition.assignment().origin());
        }
    }

    /**
     * Something that keeps a policy from acting.
     *
     * @param reason for the operator: sentences that name cause and cure, and stay the same for as long as the cause does
     * @param partitions those that it keeps waiting, if it is about some
     */
    public record Hold(String reason, List<TopicPartition> partitions) {}
}
