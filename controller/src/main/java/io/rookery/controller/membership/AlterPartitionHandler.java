package io.rookery.controller.membership;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.Handovers;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.controller.state.IsrChangeRequest;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.registry.topics.PartitionState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.IntPredicate;

/** Answers AlterPartition: stores the ISR changes that leaders propose, and takes reports of impaired replicas. */
public record AlterPartitionHandler(
        ControllerContext context, BrokerMembership membership, PartitionLeaders leaders, Handovers handovers) {
    // The same version brought the error INELIGIBLE_REPLICA.
    private static final int FIRST_VERSION_WITH_TOPIC_IDS = 2;
    private static final int FIRST_VERSION_WITH_MEMBER_EPOCHS = 3;
    private static final long UNKNOWN_EPOCH = -1;

    public static AlterPartitionResponse refuse(ErrorCode error) {
        return AlterPartitionResponse.builder().errorCode(error).build();
    }

    public CompletionStage<AlterPartitionResponse> handle(AlterPartitionRequest request, int version) {
        return context.events()
                .submit(() -> membership
                        .lookUp(request.brokerId(), request.brokerEpoch())
                        .thenComposeAsync(
                                broker -> broker.filter(found -> found.epoch() == request.brokerEpoch())
                                                .isPresent()
                                        ? new ImpairmentReports(context, leaders, handovers)
                                                .takeReport(request)
                                                .thenComposeAsync(done -> alter(request, version), context.events())
                                        : completedFuture(refuse(ErrorCode.STALE_BROKER_EPOCH)),
                                context.events()));
    }

    // The answers come from checking each proposal again afterwards, when an accepted one is found to be in force.
    private CompletionStage<AlterPartitionResponse> alter(AlterPartitionRequest request, int version) {
        Map<ControlledPartition, AlterPartitionRequest.Partition> changes = new LinkedHashMap<>();
        for (AlterPartitionRequest.Topic topic : request.topics()) {
            Optional<ControlledTopic> known = topic(topic, version);
            topic.partitions()
                    .forEach(change ->
                            partition(known, change).ifPresent(partition -> changes.putIfAbsent(partition, change)));
        }
        return leaders.change(List.copyOf(changes.keySet()), partition -> {
                    AlterPartitionRequest.Partition change = requireNonNull(changes.get(partition));
                    return proposal(request, change, version)
                            .next(
                                    partition.state().orElseThrow(),
                                    mayJoin(partition, change),
                                    context.election(partition).logFacts(),
                                    context.epoch());
                })
                .thenApplyAsync(
                        done -> new AlterPartitionResponse(
                                0,
                                ErrorCode.NONE,
                                request.topics().stream()
                                        .map(topic -> new AlterPartitionResponse.Topic(
                                                topic.topicName(),
                                                topic.topicId(),
                                                topic.partitions().stream()
                                                        .map(change ->
                                                                answer(request, topic(topic, version), change, version))
                                                        .toList()))
                                        .toList()),
                        context.events());
    }

    private AlterPartitionResponse.Partition answer(
            AlterPartitionRequest request,
            Optional<ControlledTopic> topic,
            AlterPartitionRequest.Partition change,
            int version) {
        var answer = AlterPartitionResponse.Partition.builder().partitionIndex(change.partitionIndex());
        boolean modern = version >= FIRST_VERSION_WITH_TOPIC_IDS;
        Optional<ControlledPartition> partition = partition(topic, change);
        if (partition.isEmpty()) {
            return answer.errorCode(
                            topic.isEmpty() && modern
                                    ? ErrorCode.UNKNOWN_TOPIC_ID
                                    : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
                    .build();
        }
        PartitionState state = partition.get().state().orElseThrow();
        ErrorCode error = proposal(request, change, version).check(state, mayJoin(partition.get(), change));
        if (error != ErrorCode.NONE) {
            return answer.errorCode(
                            error == ErrorCode.INELIGIBLE_REPLICA && !modern
                                    ? ErrorCode.OPERATION_NOT_ATTEMPTED
                                    : error)
                    .build();
        }
        return answer.leaderId(state.leader())
                .leaderEpoch(state.leaderEpoch())
                .isr(state.isr())
                .leaderRecoveryState(state.leaderRecoveryState())
                .partitionEpoch(state.partitionEpoch())
                .build();
    }

    // A leader that names an older epoch saw the follower catch up before a restart, which may have cost it its log.
    private IntPredicate mayJoin(ControlledPartition partition, AlterPartitionRequest.Partition change) {
        PartitionState state = partition.state().orElseThrow();
        int minimum = state.eligibility().minimumIsr();
        return broker -> partition.phaseOf(broker).isServing()
                && !(context.cluster().impairments(partition).keepsOutOfIsr(broker)
                        && MinimumIsr.isMetWithout(broker, state.isr(), minimum))
                && change.newIsrWithEpochs().stream()
                        .filter(member -> member.brokerId() == broker && member.brokerEpoch() != UNKNOWN_EPOCH)
                        .allMatch(member -> member.brokerEpoch()
                                == context.cluster()
                                        .broker(broker)
                                        .orElseThrow()
                                        .epoch());
    }

    private Optional<ControlledTopic> topic(AlterPartitionRequest.Topic topic, int version) {
        return version >= FIRST_VERSION_WITH_TOPIC_IDS
                ? context.cluster().topic(topic.topicId())
                : context.cluster().topic(topic.topicName());
    }

    private static Optional<ControlledPartition> partition(
            Optional<ControlledTopic> topic, AlterPartitionRequest.Partition change) {
        return topic.flatMap(known -> known.partition(change.partitionIndex()))
                .filter(partition ->
                        !partition.isDeleting() && partition.state().isPresent());
    }

    private static IsrChangeRequest proposal(
            AlterPartitionRequest request, AlterPartitionRequest.Partition change, int version) {
        List<Integer> isr = version >= FIRST_VERSION_WITH_MEMBER_EPOCHS
                ? change.newIsrWithEpochs().stream()
                        .map(AlterPartitionRequest.Member::brokerId)
                        .toList()
                : change.newIsr();
        return new IsrChangeRequest(
                request.brokerId(),
                change.leaderEpoch(),
                change.partitionEpoch(),
                isr,
                change.leaderRecoveryState() != 0);
    }
}
