package io.rookery.registry.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.runtime.Stages;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The epochs of a partition's state, as the controller has sent them to a broker since its last seen marker. */
public record SeenPartitionEpochs(TopicPartition id, Uuid topicId, int leaderEpoch, int partitionEpoch) {
    /** Whether ZooKeeper has an earlier state. A node that is missing or unreadable proves nothing. */
    CompletionStage<Boolean> isLackingIn(ConnectionCheck.Reader zooKeeper) {
        return zooKeeper
                .read(ZnodePaths.partitionState(id))
                .thenCompose(state ->
                        state.map(PartitionState::of).filter(this::isLaterThan).isEmpty()
                                ? completedFuture(false)
                                // A topic that was deleted and created again has lower epochs too.
                                : zooKeeper
                                        .read(ZnodePaths.topic(id.topic()))
                                        .thenApply(topic -> topic.map(TopicLayout::of)
                                                .map(TopicLayout::id)
                                                .equals(Optional.of(topicId))))
                .exceptionallyCompose(failure -> Stages.cause(failure) instanceof MalformedZnodeException
                        ? completedFuture(false)
                        : CompletableFuture.failedStage(failure));
    }

    private boolean isLaterThan(PartitionState stored) {
        return stored.leaderEpoch() == leaderEpoch
                ? stored.partitionEpoch() < partitionEpoch
                : stored.leaderEpoch() < leaderEpoch;
    }
}
