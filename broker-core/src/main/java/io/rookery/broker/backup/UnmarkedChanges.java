package io.rookery.broker.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.metadata.ClusterSnapshot;
import io.rookery.broker.metadata.PartitionState;
import io.rookery.broker.metadata.TopicState;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** What the controller has told a broker since that last set its seen marker. */
record UnmarkedChanges(ClusterSnapshot marked, ClusterSnapshot current) {
    // A ZooKeeper that has lost the end of a large change is very likely to lack one of these.
    private static final int MOST_CHECKED = 500;

    /** The topics that have come or gone, or have other partitions or replicas. */
    Stream<String> reassignedTopics() {
        return Stream.concat(
                marked.topics().keySet().stream()
                        .filter(name -> current.topic(name).isEmpty()),
                current.topics().values().stream()
                        .filter(topic -> marked.topic(topic.name())
                                .filter(old -> old.id().equals(topic.id())
                                        && replicasOf(old).equals(replicasOf(topic)))
                                .isEmpty())
                        .map(TopicState::name));
    }

    /** Whether ZooKeeper has an earlier state of a partition than the controller has announced. */
    CompletionStage<Boolean> areLackingIn(ConnectionCheck.Reader zooKeeper) {
        return Stages.all(current.partitionIds().stream()
                        .filter(id -> !current.partition(id).equals(marked.partition(id)))
                        .limit(MOST_CHECKED)
                        .map(id -> isLacking(id, zooKeeper))
                        .toList())
                .thenApply(lacking -> lacking.contains(true));
    }

    private CompletionStage<Boolean> isLacking(TopicPartition id, ConnectionCheck.Reader zooKeeper) {
        PartitionState known = current.partition(id).orElseThrow();
        return zooKeeper
                .read(ZnodePaths.partitionState(id))
                .thenCompose(node -> {
                    boolean earlier = node.map(io.rookery.registry.topics.PartitionState::of)
                            .filter(stored -> stored.leaderEpoch()
                                            == known.term().epoch()
                                    ? stored.partitionEpoch() < known.partitionEpoch()
                                    : stored.leaderEpoch() < known.term().epoch())
                            .isPresent();
                    // A topic that was deleted and created again has lower epochs too.
                    return !earlier
                            ? completedFuture(false)
                            : zooKeeper
                                    .read(ZnodePaths.topic(id.topic()))
                                    .thenApply(topic -> topic.map(TopicLayout::of)
                                            .map(TopicLayout::id)
                                            .equals(current.topic(id.topic()).map(TopicState::id)));
                })
                .exceptionally(failure -> {
                    if (Stages.cause(failure) instanceof MalformedZnodeException) {
                        return false;
                    }
                    throw new CompletionException(Stages.cause(failure));
                });
    }

    private static List<List<Integer>> replicasOf(TopicState topic) {
        return topic.partitions().values().stream()
                .map(PartitionState::replicas)
                .toList();
    }
}
