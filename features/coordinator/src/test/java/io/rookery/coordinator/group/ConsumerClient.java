package io.rookery.coordinator.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.coordinator.format.PartitionSet;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A KIP-848 consumer. It takes up an assignment just before its next heartbeat. */
final class ConsumerClient implements Participant {
    final String id;

    @Nullable
    String instanceId;

    @Nullable
    String pattern;

    @Nullable
    String assignor;

    List<String> topics = List.of("orders");
    int epoch;
    PartitionSet told = PartitionSet.NONE;
    PartitionSet held = PartitionSet.NONE;
    private final GroupFixture fixture;
    private CompletableFuture<?> waiting = completedFuture(null);
    private boolean mustSendAll = true;
    private boolean mustReport;

    ConsumerClient(GroupFixture fixture, String id) {
        this.fixture = fixture;
        this.id = id;
    }

    ConsumerClient asStatic(String name) {
        instanceId = name;
        return this;
    }

    ConsumerGroupHeartbeatRequest.Builder fullRequest() {
        return bareRequest()
                .instanceId(instanceId)
                .rebalanceTimeoutMs(GroupFixture.REBALANCE_MILLIS)
                .subscribedTopicNames(topics)
                .subscribedTopicRegex(pattern)
                .serverAssignor(assignor)
                .topicPartitions(held.byTopic(ConsumerGroupHeartbeatRequest.Topic::new));
    }

    ConsumerGroupHeartbeatRequest.Builder bareRequest() {
        return ConsumerGroupHeartbeatRequest.builder()
                .groupId(GroupFixture.GROUP)
                .memberId(id)
                .memberEpoch(epoch);
    }

    /** The client does not see the answer. */
    CompletableFuture<ConsumerGroupHeartbeatResponse> send(ConsumerGroupHeartbeatRequest.Builder request) {
        mustSendAll = true;
        return fixture.coordinator
                .consumerGroupHeartbeat(GroupFixture.client(1), request.build())
                .toCompletableFuture();
    }

    /** A full heartbeat, without first taking up what it was told. */
    ConsumerGroupHeartbeatResponse heartbeat() {
        return GroupFixture.now(send(fullRequest()).thenApply(this::note));
    }

    ErrorCode commit(int inEpoch, int partition) {
        return GroupFixture.now(fixture.send(
                GroupFixture.commitOf("orders", partition, 1).memberId(id).generationIdOrMemberEpoch(inEpoch)));
    }

    @Override
    public void step() {
        if (!waiting.isDone()) {
            return;
        }
        waiting.join();
        held = told;
        var request = mustSendAll ? fullRequest() : bareRequest();
        if (mustReport) {
            request.topicPartitions(held.byTopic(ConsumerGroupHeartbeatRequest.Topic::new));
        }
        waiting = send(request).thenApply(this::note);
    }

    void stepAndLoseTheAnswer() {
        if (waiting.isDone()) {
            held = told;
            waiting = send(fullRequest());
        }
    }

    @Override
    public void leave() {
        held = PartitionSet.NONE;
        send(bareRequest().instanceId(instanceId).memberEpoch(instanceId == null ? -1 : -2));
    }

    @Override
    public List<TopicPartition> owned() {
        return held.list().stream()
                .flatMap(partition -> fixture.topics.withId(partition.topicId()).stream()
                        .map(topic -> new TopicPartition(topic.name(), partition.index())))
                .sorted()
                .toList();
    }

    private ConsumerGroupHeartbeatResponse note(ConsumerGroupHeartbeatResponse response) {
        ErrorCode error = response.errorCode();
        mustSendAll = error != ErrorCode.NONE;
        mustReport = response.assignment() != null;
        if (error == ErrorCode.NONE) {
            epoch = response.memberEpoch();
        } else if (error == ErrorCode.UNKNOWN_MEMBER_ID || error == ErrorCode.FENCED_MEMBER_EPOCH) {
            epoch = 0;
            held = PartitionSet.NONE;
            told = PartitionSet.NONE;
        }
        if (response.assignment() != null) {
            told = PartitionSet.union(response.assignment().topicPartitions().stream()
                    .map(topic -> PartitionSet.of(topic.topicId(), topic.partitions()))
                    .toList());
        }
        return response;
    }
}
