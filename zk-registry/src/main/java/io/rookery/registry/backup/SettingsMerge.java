package io.rookery.registry.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.FencedException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.acls.AclStore;
import io.rookery.registry.cluster.MetadataPosition;
import io.rookery.registry.configs.ConfigWriter;
import io.rookery.registry.tokens.DelegationTokenStore;
import io.rookery.runtime.Stages;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/**
 * The part of a {@link RestoreMerge} that brings settings, ACLs, users, tokens and Rookery's own znodes up to one copy. Of all
 * the brokers' copies the newest wins, in whatever order they come, and a change that a user has made since stays.
 *
 * <p>The folder {@link ZnodePaths#MERGED} names the newest copy so far. It has a child for each node that a merge has
 * written, from the same write, which tells such a node from one that a user has changed.
 */
record SettingsMerge(Registry registry, MetadataCopy own, MetadataPosition source, long restoredAtZxid) {
    private static final List<String> TOPS = List.of(
            ZnodePaths.CONFIGS,
            ZnodePaths.ACLS,
            ZnodePaths.EXTENDED_ACLS,
            ZnodePaths.DELEGATION_TOKENS,
            ZnodePaths.ROOKERY);
    private static final String DELETED = "deleted";

    CompletionStage<Void> run() {
        if (!own.version().isAfter(source)) {
            return completedFuture(null);
        }
        return BatchWriter.unfenced(registry)
                .createMissing(List.of(ZnodePaths.ROOKERY, ZnodePaths.MERGED), "")
                .thenCompose(created -> registry.read(ZnodePaths.MERGED))
                .thenCompose(folder -> claim(folder.orElseThrow()));
    }

    private CompletionStage<Void> claim(Znode folder) {
        if (MetadataPosition.of(folder)
                .filter(newest -> newest.isAfter(own.version()))
                .isPresent()) {
            return completedFuture(null);
        }
        return registry.write(
                        List.of(ZnodeOperation.set(folder.path(), own.version().toJson(), folder.version())))
                .thenCompose(outcome ->
                        outcome.isApplied() ? merge(ZnodeOperation.check(folder.path(), folder.version() + 1)) : run())
                .exceptionallyCompose(failure -> Stages.cause(failure) instanceof FencedException
                        ? run()
                        : CompletableFuture.failedStage(failure));
    }

    private CompletionStage<Void> merge(ZnodeOperation stillNewest) {
        var writer = BatchWriter.fencedBy(registry, stillNewest);
        List<String> changed = own.nodes().values().stream()
                .filter(node -> isNewer(node.modifiedZxid()))
                .map(Znode::path)
                .filter(path ->
                        CopiedZnodes.includes(path) && TOPS.stream().anyMatch(top -> ZnodePaths.isWithin(path, top)))
                .toList();
        Set<String> folders = new TreeSet<>(AclStore.NOTICE_FOLDERS);
        changed.forEach(path -> folders.addAll(ZnodePaths.ancestors(path)));
        changed.stream()
                .filter(path -> isNewer(own.node(path).orElseThrow().createdZxid()))
                .forEach(folders::remove);
        return writer.createMissing(List.copyOf(folders), "")
                .thenCompose(created -> CopiedZnodes.readAll(registry))
                .thenCompose(found -> {
                    List<String> paths =
                            Stream.concat(removedFrom(found), changed.stream()).toList();
                    boolean hasTokens = paths.stream()
                            .anyMatch(
                                    path -> DelegationTokenStore.noticeFor(path).isPresent());
                    return writer.createMissing(hasTokens ? DelegationTokenStore.NOTICE_FOLDERS : List.of(), "")
                            .thenCompose(created -> writer.converge(paths, this::plan));
                });
    }

    // Topics are never removed by a merge, so their settings stay too.
    private Stream<String> removedFrom(Map<String, Znode> found) {
        return found.values().stream()
                .filter(node -> node.childCount() == 0 && own.node(node.path()).isEmpty())
                .map(Znode::path)
                .filter(path -> noticeFor(path).isPresent() && !ZnodePaths.isWithin(path, ZnodePaths.TOPIC_CONFIGS));
    }

    private CompletionStage<List<ZnodeOperation>> plan(String path) {
        Optional<Znode> copied = own.node(path);
        return registry.read(path).thenCombine(registry.read(recordOf(path)), (stored, record) -> {
            if (!isUntouched(stored, record, copied) || stored.map(Znode::text).equals(copied.map(Znode::text))) {
                return List.of();
            }
            List<ZnodeOperation> operations = new ArrayList<>();
            operations.add(copied.map(node -> ZnodeOperation.put(path, node.text(), stored))
                    .orElseGet(() ->
                            ZnodeOperation.delete(path, stored.orElseThrow().version())));
            operations.add(ZnodeOperation.put(recordOf(path), copied.isPresent() ? "" : DELETED, record));
            noticeFor(path).ifPresent(operations::add);
            return operations;
        });
    }

    private boolean isUntouched(Optional<Znode> stored, Optional<Znode> record, Optional<Znode> copied) {
        if (stored.isPresent()) {
            return stored.get().modifiedZxid()
                    <= record.map(Znode::modifiedZxid).orElse(restoredAtZxid);
        }
        return record.map(merged -> merged.text().equals(DELETED))
                .orElseGet(
                        () -> copied.filter(node -> isNewer(node.createdZxid())).isPresent());
    }

    private static String recordOf(String path) {
        return ZnodePaths.MERGED + "/" + URLEncoder.encode(path, UTF_8);
    }

    private static Optional<ZnodeOperation> noticeFor(String path) {
        return ConfigWriter.noticeFor(path)
                .or(() -> AclStore.noticeFor(path))
                .or(() -> DelegationTokenStore.noticeFor(path));
    }

    private boolean isNewer(long zxid) {
        return new MetadataPosition(own.cluster().generation(), zxid).isAfter(source);
    }
}
