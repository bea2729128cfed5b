package io.rookery.registry.configs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.NoticeWatch;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryException;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * The settings of groups, in a node for each group that has any. Its keys are the nodes' names. Changes are announced
 * like those of other settings, under a type that earlier releases pass over.
 */
public record GroupConfigStore(Registry registry) implements ZnodeCache.Source<String, GroupConfigStore.Content> {
    private static final String TYPE = ZnodePaths.name(ZnodePaths.GROUP_CONFIGS);
    private static final int VERSION = 1;
    // All the names in the folder come in one reply, and a group's id may have 32 KiB.
    private static final int LONGEST_NAME = 200;

    /** What a group's node holds. */
    public sealed interface Content {}

    /** The node names its group, since its own name may be a digest. */
    public record Stored(String groupId, Map<String, String> configs) implements Content {}

    /** A node that cannot be understood. It keeps no other group's settings from being read. */
    public record Unreadable(RegistryException fault) implements Content {}

    /** The id as a URL spells it or, if that is long, its SHA-256 after a character which no such spelling has. */
    public static String keyOf(String groupId) {
        String encoded = QuotaEntity.Name.of(groupId).encoded();
        if (encoded.length() <= LONGEST_NAME) {
            // ZooKeeper takes neither "." nor ".." for a name.
            return encoded.startsWith(".") ? "%2E" + encoded.substring(1) : encoded;
        }
        try {
            return "#"
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(groupId.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException everyJdkHasIt) {
            throw new IllegalStateException(everyJdkHasIt);
        }
    }

    @Override
    public CompletionStage<?> watch(NoticeWatch.Listener<String> listener) {
        return new ConfigStore(registry).watch(TYPE, listener);
    }

    @Override
    public CompletionStage<List<String>> keys() {
        return registry.children(ZnodePaths.GROUP_CONFIGS);
    }

    @Override
    public CompletionStage<Optional<Content>> read(String key) {
        return registry.read(pathOf(key)).thenApply(node -> node.map(GroupConfigStore::contentOf));
    }

    /** The stage fails if the group's node cannot be understood. */
    public CompletionStage<Map<String, String>> configsOf(String groupId) {
        return registry.read(pathOf(keyOf(groupId))).thenApply(GroupConfigStore::configsIn);
    }

    /** How many groups have settings. */
    public CompletionStage<Integer> count() {
        return registry.read(ZnodePaths.GROUP_CONFIGS)
                .thenApply(folder -> folder.map(Znode::childCount).orElse(0));
    }

    /**
     * Stores what the change makes of the group's settings, and deletes its node with the last of them. If another
     * writer comes between, the change is applied again to what that one left, so it must be safe to repeat.
     */
    public CompletionStage<Void> update(
            String groupId, Function<Map<String, String>, CompletionStage<Map<String, String>>> change) {
        String path = pathOf(keyOf(groupId));
        return registry.read(path).thenCompose(node -> {
            Map<String, String> before = configsIn(node);
            return change.apply(before)
                    .thenCompose(after -> after.equals(before)
                            ? completedFuture(true)
                            : write(path, node, new Stored(groupId, after)))
                    .thenCompose(stored -> stored ? completedFuture(null) : update(groupId, change));
        });
    }

    /** False if the node is no longer as it was read. */
    private CompletionStage<Boolean> write(String path, Optional<Znode> current, Stored next) {
        List<ZnodeOperation> operations = List.of(
                next.configs().isEmpty()
                        ? ZnodeOperation.delete(path, current.orElseThrow().version())
                        : ZnodeOperation.put(path, toJson(next), current),
                ConfigWriter.noticeFor(path).orElseThrow());
        return BatchWriter.unfenced(registry)
                .createMissing(current.isEmpty() ? List.of(ZnodePaths.GROUP_CONFIGS) : List.of(), "")
                .thenCompose(created -> registry.write(operations))
                .thenApply(outcome -> (outcome.refusedIndex() != 0 || outcome.status() == WriteOutcome.Status.NOT_EMPTY)
                        && outcome.orThrow(path).isApplied());
    }

    private static String pathOf(String key) {
        return ZnodePaths.GROUP_CONFIGS + "/" + key;
    }

    private static String toJson(Stored stored) {
        ObjectNode json = ZnodeJson.versioned(VERSION).put("group", stored.groupId());
        new TreeMap<>(stored.configs()).forEach(json.putObject("config")::put);
        return ZnodeJson.text(json);
    }

    private static Map<String, String> configsIn(Optional<Znode> node) {
        return node.map(found -> parse(found).configs()).orElse(Map.of());
    }

    private static Content contentOf(Znode node) {
        try {
            return parse(node);
        } catch (MalformedZnodeException fault) {
            return new Unreadable(fault);
        }
    }

    private static Stored parse(Znode node) {
        return ZnodeJson.parse(node, json -> {
            if (ZnodeJson.integer(json.required("version")) != VERSION) {
                throw new IllegalArgumentException("a later release wrote it, in version " + json.get("version"));
            }
            String groupId = json.required("group").asText();
            if (!pathOf(keyOf(groupId)).equals(node.path())) {
                throw new IllegalArgumentException("it names another group");
            }
            return new Stored(groupId, ConfigStore.parse(Optional.of(node)));
        });
    }
}
