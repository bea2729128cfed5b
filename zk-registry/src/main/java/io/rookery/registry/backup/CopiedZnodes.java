package io.rookery.registry.backup;

import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.CompletionStage;

/**
 * Which znodes a copy holds. It leaves out partitions' states, which change too often to be trusted, and requests
 * such as a topic's deletion, which could hit a later topic of that name.
 */
public final class CopiedZnodes {
    /** All that a copy holds is at or below these. */
    static final List<String> TOPS = List.of(
            ZnodePaths.CLUSTER,
            ZnodePaths.CONFIGS,
            ZnodePaths.ACLS,
            ZnodePaths.EXTENDED_ACLS,
            ZnodePaths.DELEGATION_TOKENS,
            ZnodePaths.ROOKERY,
            ZnodePaths.PRODUCER_ID_BLOCK,
            ZnodePaths.CONTROLLER_EPOCH,
            ZnodePaths.KAFKA_FEATURES,
            ZnodePaths.BROKER_SEQUENCE,
            ZnodePaths.TOPICS);

    /**
     * These change only along with the metadata that the controller sends. They are not watched: before 3.9,
     * ZooKeeper lets a session have just one kind of watch on a path.
     */
    public static final List<String> POLLED =
            List.of(ZnodePaths.CONTROLLER_EPOCH, ZnodePaths.KAFKA_FEATURES, ZnodePaths.BROKER_SEQUENCE);

    /** A watch on the topics would report every change of every partition's state. */
    public static final List<String> WATCHED = TOPS.stream()
            .filter(top -> !POLLED.contains(top) && !top.equals(ZnodePaths.TOPICS))
            .toList();

    private static final List<String> LEFT_OUT = List.of(
            ZnodePaths.CONFIG_CHANGES,
            ZnodePaths.LEASES,
            ZnodePaths.HANDOVER,
            ZnodePaths.SEEN_MARKERS,
            ZnodePaths.AWAITED_BROKERS,
            ZnodePaths.MERGED);

    private CopiedZnodes() {}

    /** For a path within one of the tops. */
    public static boolean includes(String path) {
        if (ZnodePaths.isWithin(path, ZnodePaths.TOPICS)) {
            return path.equals(ZnodePaths.TOPICS) || isTopic(path);
        }
        return LEFT_OUT.stream().noneMatch(top -> ZnodePaths.isWithin(path, top));
    }

    public static CompletionStage<NavigableMap<String, Znode>> readAll(Registry registry) {
        // A topic's only child is the folder of its states.
        return new ZnodeScan(registry)
                .trees(TOPS, CopiedZnodes::includes, path -> !isTopic(path))
                .thenApply(nodes -> {
                    nodes.values().removeIf(node -> node.owner() != Znode.Owner.NONE);
                    return nodes;
                });
    }

    /** Whether it is a topic's assignment or its settings. */
    public static boolean describesTopic(String path) {
        return isTopic(path) || path.equals(ZnodePaths.topicConfig(ZnodePaths.name(path)));
    }

    static boolean isTopic(String path) {
        return ZnodePaths.parent(path).equals(ZnodePaths.TOPICS);
    }
}
