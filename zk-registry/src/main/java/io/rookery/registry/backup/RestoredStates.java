package io.rookery.registry.backup;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The state that a restore gives each partition. A copy cannot know who was in sync last, so it names no leader and no
 * ISR, and every replica as one that may have crashed. The controller then waits for all of them, and elects the log
 * that goes furthest. That also keeps it from electing while a leader from before the restore still runs.
 */
record RestoredStates(int leaderEpoch, int controllerEpoch) {
    /** The texts by path, parents first. */
    Map<String, String> nodes(TopicPartition partition, ReplicaAssignment assignment) {
        var holders = new LeaderEligibility(
                1, assignment.replicas().stream().distinct().collect(Collectors.toMap(broker -> broker, broker -> 0L)));
        var state = new PartitionState(
                PartitionState.NO_LEADER, leaderEpoch, List.of(), false, controllerEpoch, 0, holders);
        return new TreeMap<>(
                Map.of(ZnodePaths.partition(partition), "", ZnodePaths.partitionState(partition), state.toJson()));
    }

    /** Whether the partition has had no leader since it was restored. */
    static boolean isAwaitingElection(Znode state) {
        return PartitionState.of(state).isr().isEmpty();
    }
}
