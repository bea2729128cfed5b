package io.rookery.registry.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Operation;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.acls.AclStore;
import io.rookery.registry.cluster.ClusterId;
import io.rookery.registry.cluster.MetadataVersion;
import io.rookery.registry.configs.ConfigWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/**
 * Adds to a restored ZooKeeper what one broker's copy knows and the restored copy did not, when that broker first
 * starts on it. Other brokers may be running, so whatever has been changed since the restore stays.
 */
public final class RestoreMerge {

    private static final List<String> MERGED = List.of(
            ZnodePaths.CONFIGS,
            ZnodePaths.ACLS,
            ZnodePaths.EXTENDED_ACLS,
            ZnodePaths.DELEGATION_TOKENS,
            ZnodePaths.ROOKERY);

    private final Registry registry;
    private final BatchWriter writer;
    private final MetadataCopy own;
    private final ClusterId.RestoreRecord restore;
    private final long restoredAtZxid;
    private final long ownGeneration;

    private RestoreMerge(Registry registry, MetadataCopy own, Znode clusterId) {
        this.registry = registry;
        this.own = own;
        writer = BatchWriter.unfenced(registry);
        restore = ClusterId.of(clusterId).restore().orElseThrow();
        restoredAtZxid = clusterId.modifiedZxid();
        ownGeneration = own.cluster().generation();
    }

    /** The logs are those on the broker's disks. It is safe to repeat. */
    public static CompletionStage<Void> run(
            Registry registry, MetadataCopy own, int brokerId, Set<TopicPartition> logs) {
        return registry.read(ZnodePaths.CLUSTER_ID).thenCompose(clusterId -> {
            var merge = new RestoreMerge(registry, own, clusterId.orElseThrow());
            return new TopicMerge(registry, own, merge.restore)
                    .run(brokerId, logs)
                    .thenCompose(done -> merge.mergeSettings());
        });
    }

    private CompletionStage<Void> mergeSettings() {
        if (!own.version().isAfter(restore.source())) {
            return completedFuture(null);
        }
        List<String> changed = own.nodes().values().stream()
                .filter(node -> isNewer(node.modifiedZxid()))
                .map(Znode::path)
                .filter(path ->
                        CopiedZnodes.includes(path) && MERGED.stream().anyMatch(top -> ZnodePaths.isWithin(path, top)))
                .toList();
        return CopiedZnodes.readAll(registry).thenCompose(found -> {
            // Topics are never removed here, so their settings stay too.
            Stream<String> removed = found.values().stream()
                    .filter(node ->
                            node.childCount() == 0 && own.node(node.path()).isEmpty())
                    .map(Znode::path)
                    .filter(path ->
                            noticeFor(path).isPresent() && !ZnodePaths.isWithin(path, ZnodePaths.TOPIC_CONFIGS));
            Set<String> folders = new TreeSet<>(AclStore.NOTICE_FOLDERS);
            changed.forEach(path -> folders.addAll(ZnodePaths.ancestors(path)));
            changed.stream()
                    .filter(path -> isNewer(own.node(path).orElseThrow().createdZxid()))
                    .forEach(folders::remove);
            return writer.createMissing(List.copyOf(folders), "")
                    .thenCompose(created -> writer.converge(
                            Stream.concat(removed, changed.stream()).toList(), this::planSetting));
        });
    }

    private CompletionStage<List<Operation>> planSetting(String path) {
        Optional<Znode> copied = own.node(path);
        return registry.read(path).thenApply(stored -> {
            boolean untouched = stored.map(node -> node.modifiedZxid() <= restoredAtZxid)
                    .orElseGet(() ->
                            copied.filter(node -> isNewer(node.createdZxid())).isPresent());
            if (!untouched || stored.map(Znode::text).equals(copied.map(Znode::text))) {
                return List.of();
            }
            Operation change = copied.map(node -> Operation.put(path, node.text(), stored))
                    .orElseGet(() -> Operation.delete(path, stored.orElseThrow().version()));
            return Stream.concat(Stream.of(change), noticeFor(path).stream()).toList();
        });
    }

    private static Optional<Operation> noticeFor(String path) {
        return ConfigWriter.noticeFor(path).or(() -> AclStore.noticeFor(path));
    }

    private boolean isNewer(long zxid) {
        return new MetadataVersion(ownGeneration, zxid).isAfter(restore.source());
    }
}
