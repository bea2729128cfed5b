package io.rookery.broker.control;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.replica.LeaderAndIsr;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes replicas leaders and followers, through the {@link ReplicaManager}. */
record LeaderAndIsrHandler(
        ControlQueue queue,
        ReplicaManager replicas,
        StoredTopics topics,
        StrayLogReconciler strays,
        Function<Collection<String>, CompletionStage<Void>> copyMetadata,
        MetadataCache metadata,
        String interBrokerListener)
        implements Handler<LeaderAndIsrRequest, LeaderAndIsrResponse> {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderAndIsrHandler.class);

    Route route(RegistrationCheck registrationCheck) {
        return Route.of(Api.LEADER_AND_ISR, LeaderAndIsrRequest.class)
                .needsOnCluster(
                        CLUSTER_ACTION,
                        (request, error) -> new LeaderAndIsrResponse(error.code(), List.of(), List.of()))
                .notAudited()
                .handledBy(registrationCheck.observing(this));
    }

    @Override
    public CompletionStage<LeaderAndIsrResponse> handle(Caller caller, LeaderAndIsrRequest request) {
        return queue.command(
                new CommandOrder(caller, request.controllerEpoch(), request.brokerEpoch()),
                error -> LeaderAndIsrResponse.builder().errorCode(error).build(),
                () -> request.isPreview() && !canPreview(request)
                        ? completedFuture(LeaderAndIsrResponse.DEFAULT)
                        : apply(request));
    }

    /** A follower finds its leader's address in the metadata, which a preview comes ahead of. */
    private boolean canPreview(LeaderAndIsrRequest request) {
        return !metadata.snapshot().brokers().isEmpty()
                && request.liveLeaders().stream()
                        .allMatch(leader -> addressOf(leader).equals(new Address(leader.hostName(), leader.port())));
    }

    private CompletionStage<LeaderAndIsrResponse> apply(LeaderAndIsrRequest request) {
        List<LeaderAndIsr> assignments = assignments(request);
        Map<Integer, Address> leaders = new HashMap<>();
        request.liveLeaders().forEach(leader -> leaders.put(leader.brokerId(), addressOf(leader)));
        return setAsidePredecessors(assignments)
                .thenComposeAsync(
                        cleared -> copyMetadata
                                .apply(topicsGainingReplicas(assignments))
                                .thenCombine(
                                        topics.policies(topicsWithNewReplicas(assignments)),
                                        (copied, policies) -> policies),
                        queue.lane())
                .thenApplyAsync(
                        policies -> answer(
                                assignments,
                                replicas.assign(assignments, leaders, topic -> requireNonNull(policies.get(topic)))),
                        queue.lane());
    }

    /** The request has the controller's inter-broker listener, which is not ours while a cluster moves to another. */
    private Address addressOf(LeaderAndIsrRequest.Leader leader) {
        return metadata.snapshot()
                .node(leader.brokerId(), interBrokerListener)
                .map(node -> new Address(node.host(), node.port()))
                .orElse(new Address(leader.hostName(), leader.port()));
    }

    /** A log of another topic id is in the way, but only ZooKeeper can prove that the command is the newer. */
    private CompletionStage<?> setAsidePredecessors(List<LeaderAndIsr> assignments) {
        List<LeaderAndIsr> blocked =
                assignments.stream().filter(replicas::holdsOtherTopic).toList();
        return topics.ids(blocked.stream()
                        .map(assignment -> assignment.id().topic())
                        .distinct()
                        .toList())
                .thenAcceptAsync(
                        ids -> setAside(blocked.stream()
                                .filter(assignment -> assignment
                                        .topicId()
                                        .equals(ids.get(assignment.id().topic())))
                                .map(LeaderAndIsr::id)
                                .toList()),
                        queue.lane());
    }

    private void setAside(List<TopicPartition> predecessors) {
        if (!predecessors.isEmpty()) {
            LOG.warn(
                    "Setting aside {} logs, such as {}, whose topics now have other ids. See `rookery stray list`.",
                    predecessors.size(),
                    predecessors.get(0));
            replicas.setAside(predecessors);
            strays.sweepRemovals();
        }
    }

    /** Until the broker's copy of the metadata has their assignments, a restore could not find their records. */
    private List<String> topicsGainingReplicas(List<LeaderAndIsr> assignments) {
        return assignments.stream()
                .filter(assignment -> !assignment.adding().isEmpty()
                        || replicas.replicas().find(assignment.id()).isEmpty())
                .map(assignment -> assignment.id().topic())
                .distinct()
                .toList();
    }

    private List<String> topicsWithNewReplicas(List<LeaderAndIsr> assignments) {
        return assignments.stream()
                .map(LeaderAndIsr::id)
                .filter(id -> replicas.replicas().find(id).isEmpty())
                .map(TopicPartition::topic)
                .distinct()
                .toList();
    }

    private static List<LeaderAndIsr> assignments(LeaderAndIsrRequest request) {
        return Stream.concat(
                        request.ungroupedPartitionStates().stream()
                                .map(state -> assignment(state.topicName(), Uuid.ZERO, state)),
                        request.topicStates().stream()
                                .flatMap(topic -> topic.partitionStates().stream()
                                        .map(state -> assignment(topic.topicName(), topic.topicId(), state))))
                .toList();
    }

    private static LeaderAndIsr assignment(String topic, Uuid topicId, LeaderAndIsrRequest.Partition state) {
        return new LeaderAndIsr(
                new TopicPartition(topic, state.partitionIndex()),
                topicId,
                new LeaderAndEpoch(state.leader(), state.leaderEpoch()),
                state.partitionEpoch(),
                state.replicas(),
                state.addingReplicas(),
                state.removingReplicas(),
                state.isr(),
                state.minimumIsr(),
                state.throttleBytesPerSecond());
    }

    // Old versions carry the flat list, and new ones the grouped.
    private static LeaderAndIsrResponse answer(
            List<LeaderAndIsr> assignments, Map<TopicPartition, ErrorCode> outcomes) {
        Function<List<LeaderAndIsr>, List<LeaderAndIsrResponse.Partition>> answers = some -> some.stream()
                .map(LeaderAndIsr::id)
                .map(id -> new LeaderAndIsrResponse.Partition(
                        id.topic(), id.partition(), requireNonNull(outcomes.get(id))))
                .toList();
        return new LeaderAndIsrResponse(
                ErrorCode.NONE,
                answers.apply(assignments),
                Grouping.byTopic(
                        assignments,
                        LeaderAndIsr::topicId,
                        (topicId, ofTopic) -> new LeaderAndIsrResponse.Topic(topicId, answers.apply(ofTopic))));
    }
}
