package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.LogEnd;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.PartitionState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Asks the replicas of leaderless partitions where their logs end, and holds the elections again with the answers. */
public final class LogEndQuery {
    private static final int VERSION = 9;
    /** Any replica answers this one, and with the end of its log. */
    private static final int DEBUGGING_REPLICA = -2;

    private static final long LATEST = -1;
    private static final long RETRY_MILLIS = 1000;

    private final ControllerContext context;
    private final ControllerChannelManager channelManager;
    private final Function<List<ControlledPartition>, CompletionStage<Void>> settle;

    public LogEndQuery(
            ControllerContext context,
            ControllerChannelManager channelManager,
            Function<List<ControlledPartition>, CompletionStage<Void>> settle) {
        this.context = context;
        this.channelManager = channelManager;
        this.settle = settle;
    }

    /** Call it once the brokers have been sent these partitions' states: a replica answers only when it has a role. */
    public void notice(Collection<ControlledPartition> changed) {
        Map<Integer, Map<ControlledPartition, Integer>> questions = new TreeMap<>();
        for (ControlledPartition partition : changed) {
            partition
                    .state()
                    .filter(state -> !state.hasLeader() && !partition.isDeleting())
                    .ifPresent(state -> {
                        for (int broker : context.election(partition).withoutLogEnd(state)) {
                            questions
                                    .computeIfAbsent(broker, key -> new LinkedHashMap<>())
                                    .put(partition, state.leaderEpoch());
                        }
                    });
        }
        questions.forEach((id, epochs) -> ask(context.cluster().broker(id).orElseThrow(), epochs));
    }

    private void ask(LiveBroker broker, Map<ControlledPartition, Integer> epochs) {
        List<ListOffsetsRequest.Topic> topics = Grouping.byTopic(
                List.copyOf(epochs.entrySet()),
                asked -> asked.getKey().id().topic(),
                (name, ofTopic) -> new ListOffsetsRequest.Topic(
                        name,
                        ofTopic.stream()
                                .map(asked -> new ListOffsetsRequest.Partition(
                                        asked.getKey().id().partition(), asked.getValue(), LATEST, 1))
                                .toList()));
        channelManager.ask(
                broker.id(),
                new ListOffsetsRequest(DEBUGGING_REPLICA, (byte) 0, topics, 0),
                VERSION,
                reply -> context.events().submit(() -> onReply(broker, epochs, reply)));
    }

    private CompletionStage<Void> onReply(
            LiveBroker broker, Map<ControlledPartition, Integer> epochs, ListOffsetsResponse reply) {
        Map<TopicPartition, LogEnd> ends = ends(broker, reply);
        List<ControlledPartition> answered = new ArrayList<>();
        Map<ControlledPartition, Integer> unanswered = new LinkedHashMap<>();
        stillOpen(broker, epochs).forEach((partition, epoch) -> {
            LogEnd end = ends.get(partition.id());
            if (end == null) {
                unanswered.put(partition, epoch);
            } else {
                partition.noteLogEnd(broker.id(), end);
                answered.add(partition);
            }
        });
        if (!unanswered.isEmpty()) {
            context.events().submitAfter(RETRY_MILLIS, () -> {
                if (context.cluster().isLive(broker)) {
                    ask(broker, unanswered);
                }
                return completedFuture(null);
            });
        }
        return settle.apply(answered);
    }

    private Map<ControlledPartition, Integer> stillOpen(LiveBroker broker, Map<ControlledPartition, Integer> epochs) {
        Map<ControlledPartition, Integer> open = new LinkedHashMap<>(epochs);
        open.entrySet()
                .removeIf(asked -> !context.cluster().isLive(broker)
                        || !asked.getKey().phaseOf(broker.id()).isServing()
                        || !asked.getKey()
                                .state()
                                .map(PartitionState::leaderEpoch)
                                .orElseThrow()
                                .equals(asked.getValue()));
        return open;
    }

    // Kafka names the epoch of the partition's state, which says nothing of the log.
    private static Map<TopicPartition, LogEnd> ends(LiveBroker broker, ListOffsetsResponse reply) {
        Map<TopicPartition, LogEnd> ends = new HashMap<>();
        for (ListOffsetsResponse.Topic topic : reply.topics()) {
            topic.partitions().stream()
                    .filter(answer -> answer.errorCode() == ErrorCode.NONE)
                    .forEach(answer -> ends.put(
                            new TopicPartition(topic.name(), answer.partitionIndex()),
                            new LogEnd(
                                    broker.isKafka() ? LogEnd.UNKNOWN_EPOCH : answer.leaderEpoch(), answer.offset())));
        }
        return ends;
    }
}
