package io.rookery.registry.configs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.Registry;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Changes stored settings, and announces each change. */
public final class ConfigWriter {
    private static final String NOTICE_PREFIX = ZnodePaths.CONFIG_CHANGES + "/config_change_";

    private final Registry registry;

    public ConfigWriter(Registry registry) {
        this.registry = registry;
    }

    /**
     * Stores what the change makes of the entity's settings. If another writer comes between, the change is applied
     * again to what that one left, so it must be safe to repeat.
     *
     * @return false if the entity is a topic that does not exist
     */
    public CompletionStage<Boolean> update(ConfigEntity entity, UnaryOperator<Map<String, String>> change) {
        return updateInStages(entity, before -> completedFuture(change.apply(before)));
    }

    /** As {@link #update}, for a change that takes time to work out. */
    public CompletionStage<Boolean> updateInStages(
            ConfigEntity entity, Function<Map<String, String>, CompletionStage<Map<String, String>>> change) {
        return registry.read(entity.path())
                .thenCompose(node -> new ConfigStore(registry)
                        .settingsIn(entity, node)
                        .thenCompose(change)
                        .thenCompose(after -> {
                            String json = ConfigStore.toJson(after);
                            // One write, so that no change goes unannounced and no node outlives its topic.
                            List<ZnodeOperation> operations = List.of(
                                    ZnodeOperation.check(owner(entity), ZnodeOperation.ANY_VERSION),
                                    ZnodeOperation.put(entity.path(), json, node),
                                    ZnodeOperation.createSequential(NOTICE_PREFIX, notice(entity)));
                            return registry.write(operations).thenCompose(outcome -> {
                                if (outcome.refusedIndex() == 0 && entity.isTopic()) {
                                    return completedFuture(false);
                                }
                                if (outcome.refusedIndex() == 1
                                        && (node.isPresent() || outcome.status() == WriteOutcome.Status.NODE_EXISTS)) {
                                    return updateInStages(entity, change);
                                }
                                return completedFuture(
                                        outcome.orThrow(entity.path()).isApplied());
                            });
                        }));
    }

    /** What announces a change of this node; empty if it holds no settings. */
    public static Optional<ZnodeOperation> noticeFor(String path) {
        String[] parts = path.split("/", 4);
        // The folder between a user and its clients is no entity.
        return parts.length == 4 && ZnodePaths.isWithin(path, ZnodePaths.CONFIGS) && !parts[3].matches("[^/]+/clients")
                ? Optional.of(
                        ZnodeOperation.createSequential(NOTICE_PREFIX, notice(new ConfigEntity(parts[2], parts[3]))))
                : Optional.empty();
    }

    private static String owner(ConfigEntity entity) {
        return entity.isTopic() ? ZnodePaths.topic(entity.name()) : ZnodePaths.CONFIGS;
    }

    private static String notice(ConfigEntity entity) {
        return ZnodeJson.text(ZnodeJson.versioned(2).put("entity_path", entity.toString()));
    }
}
