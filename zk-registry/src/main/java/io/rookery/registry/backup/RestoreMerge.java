package io.rookery.registry.backup;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.ClusterId;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/**
 * Adds to a restored ZooKeeper what one broker's copy knows and the restored copy did not, when that broker first
 * starts on it. Other brokers may be running, so whatever has been changed since the restore stays.
 */
public final class RestoreMerge {
    private RestoreMerge() {}

    /** The logs are those on the broker's disks. It is safe to repeat. */
    public static CompletionStage<Void> run(
            Registry registry, MetadataCopy own, int brokerId, Set<TopicPartition> logs) {
        return registry.read(ZnodePaths.CLUSTER_ID).thenCompose(node -> {
            Znode clusterId = node.orElseThrow();
            ClusterId.RestoreRecord restore = ClusterId.of(clusterId).restore().orElseThrow();
            // Settings first, so that a topic finds its newest ones in place.
            return new SettingsMerge(registry, own, restore.source(), clusterId.modifiedZxid())
                    .run()
                    .thenCompose(done -> new TopicMerge(registry, own, restore).run(brokerId, logs));
        });
    }
}
