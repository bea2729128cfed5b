package io.rookery.registry.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ClusterId;
import io.rookery.registry.cluster.FeatureSwitch;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.MetadataPosition;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.TopicLayout;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What it takes to rebuild a cluster's ZooKeeper.
 *
 * @param zxid every change of settings, ACLs and users up to this one is in the copy
 * @param savedMillis by the wall clock
 * @param highestLeaderEpoch of any partition
 * @param brokers those that were running
 * @param unmarked what the broker has heard of partitions since its seen marker
 * @param nodes the {@link CopiedZnodes} by path, and the seen marker of the broker that keeps the copy
 */
public record MetadataCopy(
        long zxid,
        long savedMillis,
        int highestLeaderEpoch,
        List<Integer> brokers,
        List<SeenPartitionEpochs> unmarked,
        NavigableMap<String, Znode> nodes) {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataCopy.class);

    /** Reads a copy straight from ZooKeeper; empty if that has no cluster. */
    public static CompletionStage<Optional<MetadataCopy>> take(Registry registry, long nowMillis) {
        return registry.catchUp()
                .thenCompose(synced -> CopiedZnodes.readAll(registry))
                .thenCompose(nodes -> {
                    if (!nodes.containsKey(ZnodePaths.CLUSTER_ID)) {
                        return completedFuture(Optional.empty());
                    }
                    List<String> states = layouts(nodes).entrySet().stream()
                            .flatMap(topic -> topic.getValue().partitions().keySet().stream()
                                    .map(index -> ZnodePaths.partitionState(new TopicPartition(topic.getKey(), index))))
                            .toList();
                    long zxid = nodes.values().stream()
                            .mapToLong(node -> Math.max(node.modifiedZxid(), node.childrenZxid()))
                            .max()
                            .orElseThrow();
                    return new ZnodeScan(registry)
                            .nodes(states)
                            .thenCombine(
                                    new BrokerStore(registry).readLive(null),
                                    (found, live) -> Optional.of(new MetadataCopy(
                                            zxid,
                                            nowMillis,
                                            highestLeaderEpoch(found.values()),
                                            live.stream().map(LiveBroker::id).toList(),
                                            List.of(),
                                            nodes)));
                });
    }

    /** Looks at every node of the copy. */
    public CompletionStage<ZooKeeperStatus> compareWith(Registry registry) {
        var seen =
                new SeenZooKeeperState(cluster().id(), cluster().generation(), List.copyOf(nodes.values()), unmarked);
        return registry.catchUp().thenCompose(synced -> seen.compareWith(registry::read));
    }

    public ClusterId cluster() {
        return ClusterId.of(node(ZnodePaths.CLUSTER_ID).orElseThrow());
    }

    public FeatureSwitch featureSwitch() {
        return FeatureSwitch.of(node(ZnodePaths.FEATURE_SWITCH));
    }

    public MetadataPosition version() {
        return new MetadataPosition(cluster().generation(), zxid);
    }

    public NavigableMap<String, TopicLayout> topics() {
        return layouts(nodes);
    }

    MetadataPosition assignedAt(String topic) {
        return new MetadataPosition(
                cluster().generation(),
                node(ZnodePaths.topic(topic)).orElseThrow().modifiedZxid());
    }

    Optional<Znode> node(String path) {
        return Optional.ofNullable(nodes.get(path));
    }

    /** Among these nodes, whatever else they are. */
    static int highestLeaderEpoch(Collection<Znode> nodes) {
        return nodes.stream()
                .filter(node -> node.path().matches(ZnodePaths.TOPICS + "/[^/]+/partitions/\\d+/state"))
                .mapToInt(node -> PartitionState.of(node).leaderEpoch())
                .max()
                .orElse(0);
    }

    private static NavigableMap<String, TopicLayout> layouts(Map<String, Znode> nodes) {
        NavigableMap<String, TopicLayout> layouts = new TreeMap<>();
        nodes.forEach((path, node) -> {
            if (CopiedZnodes.isTopic(path)) {
                try {
                    layouts.put(ZnodePaths.name(path), TopicLayout.of(node));
                } catch (MalformedZnodeException unreadable) {
                    // One bad node must not make the whole copy useless.
                    LOG.warn("{}", unreadable.getMessage());
                }
            }
        });
        return layouts;
    }

    /** The nodes hold secrets. */
    @Override
    public String toString() {
        return "the copy of " + Instant.ofEpochMilli(savedMillis).truncatedTo(ChronoUnit.SECONDS);
    }
}
