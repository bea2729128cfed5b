package io.rookery.registry.backup;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.ClusterId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * What a broker has seen in ZooKeeper, and so must find there again.
 *
 * <p>ZooKeeper's latest zxid would prove nothing: an election lifts it above whatever a backup has lost, and so do the
 * writes of brokers that have noticed nothing. So each broker sets a seen marker after every change, a znode that
 * nobody else writes. A ZooKeeper that has the marker has all that came before it.
 */
public record SeenZooKeeperState(
        String clusterId, long generation, List<Znode> nodes, List<SeenPartitionEpochs> partitions) {
    /** The controller's epoch tells of a backup from before the broker set its first marker. */
    public static SeenZooKeeperState of(Map<String, Znode> copied, List<SeenPartitionEpochs> partitions) {
        ClusterId cluster = ClusterId.of(requireNonNull(copied.get(ZnodePaths.CLUSTER_ID)));
        return new SeenZooKeeperState(
                cluster.id(),
                cluster.generation(),
                copied.values().stream()
                        .filter(node -> node.path().equals(ZnodePaths.CONTROLLER_EPOCH)
                                || ZnodePaths.parent(node.path()).equals(ZnodePaths.SEEN_MARKERS))
                        .toList(),
                partitions);
    }

    public SeenZooKeeperState with(List<SeenPartitionEpochs> later) {
        return new SeenZooKeeperState(clusterId, generation, nodes, later);
    }

    public CompletionStage<ZooKeeperStatus> compareWith(ConnectionCheck.Reader zooKeeper) {
        return zooKeeper.read(ZnodePaths.CLUSTER_ID).thenCompose(node -> {
            ZooKeeperStatus status = compareClusterId(node);
            return status != ZooKeeperStatus.CURRENT
                    ? completedFuture(status)
                    : ZnodeScan.inSteps(nodes, seen -> lacks(zooKeeper, seen, seen.path()))
                            .thenCombine(
                                    ZnodeScan.inSteps(partitions, seen -> seen.isLackingIn(zooKeeper)),
                                    (lackedNodes, lackedStates) ->
                                            lackedNodes.contains(true) || lackedStates.contains(true)
                                                    ? ZooKeeperStatus.BEHIND
                                                    : status);
        });
    }

    /** What that znode alone tells. */
    public ZooKeeperStatus compareClusterId(Optional<Znode> node) {
        return node.map(ClusterId::of).map(this::compareWith).orElse(ZooKeeperStatus.EMPTY);
    }

    private ZooKeeperStatus compareWith(ClusterId found) {
        if (!found.id().equals(clusterId)) {
            return ZooKeeperStatus.OTHER_CLUSTER;
        }
        if (found.isBeingRestored()) {
            return ZooKeeperStatus.RESTORING;
        }
        if (found.generation() == generation) {
            return ZooKeeperStatus.CURRENT;
        }
        return found.generation() > generation ? ZooKeeperStatus.RESTORED : ZooKeeperStatus.BEHIND;
    }

    // A node that is missing may just have been deleted. If so, its nearest ancestor has lost a child since.
    private static CompletionStage<Boolean> lacks(ConnectionCheck.Reader zooKeeper, Znode seen, String path) {
        return zooKeeper.read(path).thenCompose(found -> {
            if (found.isEmpty()) {
                return path.equals("/") ? completedFuture(true) : lacks(zooKeeper, seen, ZnodePaths.parent(path));
            }
            long changedAt = path.equals(seen.path())
                    ? found.get().modifiedZxid()
                    : found.get().childrenZxid();
            return completedFuture(changedAt < seen.modifiedZxid());
        });
    }
}
