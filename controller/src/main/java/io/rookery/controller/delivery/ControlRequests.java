package io.rookery.controller.delivery;

import static java.util.Objects.requireNonNull;

import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.topics.PartitionState;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the three control requests. The broker's epoch is left for the caller to fill in. */
record ControlRequests(int controllerId, int controllerEpoch, String interBrokerListener, ClusterState cluster) {
    static final int LEADER_AND_ISR_VERSION = 7;
    static final int UPDATE_METADATA_VERSION = 8;
    static final int STOP_REPLICA_VERSION = 4;

    /** As a leader and as a leader epoch, this says that the topic is being deleted. */
    private static final int BEING_DELETED = -2;

    private static final int UNKNOWN_EPOCH = -1;
    private static final byte FULL = 2;

    LeaderAndIsrRequest.Builder leaderAndIsr(Map<ControlledPartition, Boolean> roles) {
        List<LeaderAndIsrRequest.Leader> leaders = roles.keySet().stream()
                .map(ControlledPartition::leader)
                .distinct()
                .flatMap(
                        id -> cluster.broker(id).flatMap(broker -> broker.info().endpoint(interBrokerListener)).stream()
                                .map(endpoint -> new LeaderAndIsrRequest.Leader(
                                        id,
                                        endpoint.address().host(),
                                        endpoint.address().port())))
                .toList();
        return LeaderAndIsrRequest.builder()
                .controllerId(controllerId)
                .controllerEpoch(controllerEpoch)
                .liveLeaders(leaders)
                .topicStates(byTopic(
                        roles.keySet().stream(),
                        (first, partitions) -> new LeaderAndIsrRequest.Topic(
                                first.id().topic(),
                                first.topicId(),
                                partitions
                                        .map(partition -> role(partition, roles.getOrDefault(partition, false)))
                                        .toList())));
    }

    UpdateMetadataRequest.Builder updateMetadata(Collection<ControlledPartition> changed) {
        Stream<ControlledPartition> visible = changed.stream()
                .filter(partition -> partition.isDeleting() || partition.state().isPresent());
        return UpdateMetadataRequest.builder()
                .controllerId(controllerId)
                .controllerEpoch(controllerEpoch)
                .liveBrokers(cluster.brokers().stream()
                        .map(broker -> describe(broker.info()))
                        .toList())
                .topicStates(byTopic(
                        visible,
                        (first, partitions) -> new UpdateMetadataRequest.Topic(
                                first.id().topic(),
                                first.topicId(),
                                partitions.map(this::describe).toList())));
    }

    /** Marked as full, so that a broker can drop the topics that were deleted while it was away. */
    UpdateMetadataRequest.Builder fullMetadata() {
        return updateMetadata(cluster.partitions()).type(FULL);
    }

    StopReplicaRequest.Builder stopReplica(int broker, Collection<ControlledPartition> stopped) {
        return StopReplicaRequest.builder()
                .controllerId(controllerId)
                .controllerEpoch(controllerEpoch)
                .topicStates(byTopic(
                        stopped.stream(),
                        (first, partitions) -> new StopReplicaRequest.Topic(
                                first.id().topic(),
                                partitions
                                        .map(partition -> stop(broker, partition))
                                        .toList())));
    }

    private static LeaderAndIsrRequest.Partition role(ControlledPartition partition, boolean isNew) {
        PartitionState state = partition.state().orElseThrow();
        return LeaderAndIsrRequest.Partition.builder()
                .partitionIndex(partition.id().partition())
                .controllerEpoch(state.controllerEpoch())
                .leader(state.leader())
                .leaderEpoch(state.leaderEpoch())
                .isr(state.isr())
                .partitionEpoch(state.partitionEpoch())
                .leaderRecoveryState(state.leaderRecoveryState())
                .replicas(partition.replicas())
                .addingReplicas(partition.assignment().adding())
                .removingReplicas(partition.assignment().removing())
                .throttleBytesPerSecond(partition.assignment().throttle())
                .isNew(isNew)
                .minimumIsr(state.eligibility().minimumIsr())
                .build();
    }

    private UpdateMetadataRequest.Partition describe(ControlledPartition partition) {
        var described = UpdateMetadataRequest.Partition.builder()
                .partitionIndex(partition.id().partition())
                .replicas(partition.replicas());
        if (partition.isDeleting()) {
            return described
                    .controllerEpoch(controllerEpoch)
                    .leader(BEING_DELETED)
                    .build();
        }
        PartitionState state = partition.state().orElseThrow();
        List<Integer> holders = holdersOutsideIsr(partition, state);
        if (!holders.isEmpty()) {
            Map<Boolean, List<Integer>> byEligibility =
                    holders.stream().collect(Collectors.partitioningBy(id -> isEligible(state, id)));
            described
                    .eligibleReplicas(requireNonNull(byEligibility.get(true)))
                    .lastEligibleReplicas(requireNonNull(byEligibility.get(false)));
        }
        return described
                .controllerEpoch(state.controllerEpoch())
                .leader(state.leader())
                .leaderEpoch(state.leaderEpoch())
                .isr(state.isr())
                .zkVersion(state.partitionEpoch())
                .offlineReplicas(partition.replicasIn(ReplicaPhase.OFFLINE))
                .build();
    }

    private static List<Integer> holdersOutsideIsr(ControlledPartition partition, PartitionState state) {
        Set<Integer> holders = state.eligibility().holders().keySet();
        return holders.size() <= state.isr().size()
                ? List.of()
                : partition.replicas().stream()
                        .filter(id -> holders.contains(id) && !state.isr().contains(id))
                        .toList();
    }

    /** Only its next registration tells whether a broker that is down has lost anything. */
    private boolean isEligible(PartitionState state, int id) {
        return cluster.broker(id)
                .map(broker -> state.eligibility().trusts(id, broker.intactSince()))
                .orElse(true);
    }

    private static UpdateMetadataRequest.Broker describe(BrokerInfo broker) {
        return UpdateMetadataRequest.Broker.builder()
                .id(broker.id())
                .rack(broker.rack().orElse(null))
                .endpoints(broker.endpoints().stream()
                        .map(endpoint -> new UpdateMetadataRequest.Endpoint(
                                endpoint.address().port(),
                                endpoint.address().host(),
                                endpoint.listener(),
                                endpoint.protocol().id()))
                        .toList())
                .build();
    }

    private static StopReplicaRequest.Partition stop(int broker, ControlledPartition partition) {
        int leaderEpoch = partition.isDeleting()
                ? BEING_DELETED
                : partition.state().map(PartitionState::leaderEpoch).orElse(UNKNOWN_EPOCH);
        boolean delete = partition.isDeleting() || !partition.replicas().contains(broker);
        return new StopReplicaRequest.Partition(partition.id().partition(), leaderEpoch, delete);
    }

    /** The function gets a topic's first partition, for its name and id, and all of them. */
    private static <T> List<T> byTopic(
            Stream<ControlledPartition> partitions,
            BiFunction<ControlledPartition, Stream<ControlledPartition>, T> topic) {
        return partitions
                .collect(Collectors.groupingBy(ControlledPartition::topicId, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(group -> topic.apply(group.get(0), group.stream()))
                .toList();
    }
}
