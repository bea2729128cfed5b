package io.rookery.backup;

import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.backup.CopiedZnodes;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.SeenPartitionEpochs;
import io.rookery.registry.backup.SeenZooKeeperState;
import io.rookery.runtime.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The copied znodes in memory. Any thread may use it. */
final class MetadataImage {
    // Deleting the whole tree by mistake takes a moment to reach the cluster's id, which is what stops the copying.
    private static final long REMOVAL_DELAY_MILLIS = 5000;

    private final Clock clock;
    private final NavigableMap<String, Znode> nodes = new TreeMap<>();
    private final Map<String, Long> missingSinceMillis = new HashMap<>();

    MetadataImage(Clock clock) {
        this.clock = clock;
    }

    /** Takes what was found when the paths were read. Returns whether any of it is new. */
    synchronized boolean update(Collection<String> read, Map<String, Znode> found) {
        boolean anyNew = false;
        for (Znode node : found.values()) {
            missingSinceMillis.remove(node.path());
            Znode known = nodes.get(node.path());
            // Two readings can overlap.
            if (node.owner() == Znode.Owner.NONE && (known == null || known.modifiedZxid() < node.modifiedZxid())) {
                nodes.put(node.path(), node);
                anyNew = true;
            }
        }
        long now = clock.monotonicMillis();
        for (String path : read) {
            boolean missing =
                    nodes.containsKey(path) && !found.containsKey(path) && !path.equals(ZnodePaths.CLUSTER_ID);
            if (missing && now - missingSinceMillis.computeIfAbsent(path, first -> now) >= REMOVAL_DELAY_MILLIS) {
                missingSinceMillis.remove(path);
                nodes.remove(path);
            }
        }
        return anyNew;
    }

    /** Those of the {@link CopiedZnodes}. */
    synchronized List<String> paths() {
        return nodes.keySet().stream().filter(CopiedZnodes::includes).toList();
    }

    /** The nodes that are kept only until a later reading confirms that they are gone. */
    synchronized List<String> missing() {
        return List.copyOf(missingSinceMillis.keySet());
    }

    synchronized SeenZooKeeperState seenState() {
        return SeenZooKeeperState.of(nodes, List.of());
    }

    /** Empty until the marker is there, which is after the first whole reading. */
    synchronized Optional<MetadataCopy> toCopy(
            String markerPath, int highestLeaderEpoch, List<Integer> brokers, List<SeenPartitionEpochs> unmarked) {
        return Optional.ofNullable(nodes.get(markerPath))
                .filter(marker -> nodes.containsKey(ZnodePaths.CLUSTER_ID))
                .map(marker -> new MetadataCopy(
                        marker.modifiedZxid(),
                        clock.wallMillis(),
                        highestLeaderEpoch,
                        brokers,
                        unmarked,
                        new TreeMap<>(nodes)));
    }
}
