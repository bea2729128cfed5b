package io.rookery.controller.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.ReplicaRemoval;
import io.rookery.registry.topics.ReplicaRemovalStore;
import io.rookery.registry.topics.TopicDeletionStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the topics that are marked in ZooKeeper. A topic's nodes go only when every replica is gone, so the name
 * cannot be used again while a dead broker still holds the old log, and any later controller can finish the job.
 */
public final class TopicDeletion {
    private static final Logger LOG = LoggerFactory.getLogger(TopicDeletion.class);
    private static final int RETRY_MILLIS = 5_000;

    private final ControllerContext context;
    private final ClusterState cluster;
    private final TopicTracker tracker;
    private final TopicDeletionStore store;
    private final Runnable watch;

    public TopicDeletion(ControllerContext context, TopicTracker tracker) {
        this.context = context;
        this.cluster = context.cluster();
        this.tracker = tracker;
        this.store = new TopicDeletionStore(context.registry(), context.writer());
        this.watch = () -> context.events().submit(this::refresh);
        tracker.onIdsFound(this::refresh);
    }

    public CompletionStage<Void> refresh() {
        return store.readMarks(watch).thenComposeAsync(this::onMarks, context.events());
    }

    CompletionStage<Void> request(List<ControlledTopic> topics) {
        return store.mark(names(topics)).thenComposeAsync(done -> begin(topics), context.events());
    }

    public CompletionStage<Void> onReply(
            LiveBroker broker, List<ControlledPartition> asked, StopReplicaResponse reply) {
        if (!cluster.isLive(broker)) {
            return completedFuture(null);
        }
        Map<TopicPartition, ErrorCode> errors = new HashMap<>();
        reply.partitionErrors()
                .forEach(answer -> errors.put(
                        new TopicPartition(answer.topicName(), answer.partitionIndex()), answer.errorCode()));
        List<ControlledPartition> toRetry = new ArrayList<>();
        for (ControlledPartition partition : asked) {
            ErrorCode error = reply.errorCode() == ErrorCode.NONE
                    ? errors.getOrDefault(partition.id(), ErrorCode.NONE)
                    : reply.errorCode();
            partition.replicaStateMachine().onDeletionAnswered(broker.id(), error == ErrorCode.NONE);
            // A failed directory stays offline until its broker restarts, which resumes the deletion anyway.
            if (error != ErrorCode.NONE && error != ErrorCode.KAFKA_STORAGE_ERROR) {
                toRetry.add(partition);
            }
        }
        if (!toRetry.isEmpty()) {
            LOG.warn(
                    "Broker {} could not delete {} replicas, such as {}, and will be asked again",
                    broker.id(),
                    toRetry.size(),
                    toRetry.get(0));
            context.events().submitAfter(RETRY_MILLIS, () -> retry(broker, toRetry));
        }
        return eraseDeleted(asked.stream()
                .map(ControlledPartition::topicId)
                .distinct()
                .flatMap(id -> cluster.topic(id).stream())
                .toList());
    }

    private CompletionStage<Void> onMarks(List<String> marked) {
        if (!context.config().deleteTopicEnable()) {
            if (!marked.isEmpty()) {
                LOG.warn("Not deleting the topics {}, as delete.topic.enable is false", marked);
            }
            return store.unmark(marked);
        }
        // A mark can arrive before the news of its topic.
        return tracker.read(unknown(marked))
                .thenComposeAsync(found -> store.unmark(unknown(marked)), context.events())
                .thenComposeAsync(
                        done -> begin(marked.stream()
                                .flatMap(name -> cluster.topic(name).stream())
                                .filter(topic -> !topic.isDeleting())
                                .toList()),
                        context.events());
    }

    private CompletionStage<Void> begin(List<ControlledTopic> topics) {
        return new ReplicaRemovalStore(context.registry())
                .write(topics.stream().flatMap(this::orders).toList(), context.writer())
                .thenComposeAsync(done -> stopReplicas(topics), context.events());
    }

    // They outlive the topic's nodes, which somebody may remove by hand while a broker is away.
    private Stream<ReplicaRemovalStore.Order> orders(ControlledTopic topic) {
        return topic.partitions().stream()
                .flatMap(partition -> partition.replicas().stream())
                .distinct()
                .filter(cluster::mayReadRemovals)
                .map(broker -> new ReplicaRemovalStore.Order(broker, ReplicaRemoval.ofTopic(topic.name(), topic.id())));
    }

    private CompletionStage<Void> stopReplicas(List<ControlledTopic> topics) {
        for (ControlledTopic topic : topics) {
            topic.beginDeletion();
            topic.partitions().forEach(context.requestBatch()::deletionBegan);
            List<Integer> awaited = topic.partitions().stream()
                    .flatMap(partition -> partition.replicasIn(ReplicaPhase.DELETION_DEFERRED).stream())
                    .distinct()
                    .sorted()
                    .toList();
            if (!awaited.isEmpty()) {
                LOG.info("The deletion of topic {} will finish when brokers {} are back", topic.name(), awaited);
            }
        }
        return eraseDeleted(topics);
    }

    private CompletionStage<Void> retry(LiveBroker broker, List<ControlledPartition> partitions) {
        if (cluster.isLive(broker)) {
            for (ControlledPartition partition : partitions) {
                if (cluster.topic(partition.topicId()).isPresent()) {
                    partition.replicaStateMachine().onDeletionRetried(broker.id());
                    context.requestBatch().stop(broker.id(), partition);
                }
            }
        }
        return completedFuture(null);
    }

    private CompletionStage<Void> eraseDeleted(List<ControlledTopic> candidates) {
        List<ControlledTopic> deleted =
                candidates.stream().filter(ControlledTopic::isDeleted).toList();
        return store.erase(names(deleted))
                .thenRunAsync(
                        () -> {
                            deleted.forEach(cluster::remove);
                            if (!deleted.isEmpty()) {
                                LOG.info("Deleted the topics {}", names(deleted));
                            }
                        },
                        context.events());
    }

    private List<String> unknown(List<String> names) {
        return names.stream()
                .filter(name -> cluster.topic(name).isEmpty() && !tracker.awaitsId(name))
                .toList();
    }

    private static List<String> names(List<ControlledTopic> topics) {
        return topics.stream().map(ControlledTopic::name).toList();
    }
}
