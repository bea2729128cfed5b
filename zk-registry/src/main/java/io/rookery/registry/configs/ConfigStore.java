package io.rookery.registry.configs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.NoticeWatch;
import io.rookery.registry.Registry;
import io.rookery.registry.Subscription;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodePaths;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** The settings that topics, brokers and the cluster as a whole override. */
public final class ConfigStore {
    /** What a topic has in the place of a node that is missing or empty: its own settings may have said to keep everything. The empty policy neither deletes nor compacts, since either could be the wrong one. */
    public static final Map<String, String> KEEP_EVERYTHING = Collections.unmodifiableMap(
            new TreeMap<>(Map.of("cleanup.policy", "", "retention.ms", "-1", "retention.bytes", "-1")));

    /** Hears which settings to read again. */
    public interface Listener extends NoticeWatch.Listener<ConfigEntity> {}

    private final Registry registry;

    public ConfigStore(Registry registry) {
        this.registry = registry;
    }

    /** In the order of their names. In the place of a node that is lost stand settings that keep every record. */
    public CompletionStage<Map<String, String>> read(ConfigEntity entity) {
        return registry.read(entity.path()).thenCompose(node -> settingsIn(entity, node));
    }

    public RetentionMarks retentionMarks() {
        return new RetentionMarks(registry);
    }

    /** Empty if the node is missing or empty. */
    public CompletionStage<Optional<Map<String, String>>> readStored(ConfigEntity entity) {
        return registry.read(entity.path())
                .thenApply(node -> isMissing(node) ? Optional.empty() : Optional.of(parse(node)));
    }

    /** The settings of those of these entities whose node exists and can be read. */
    public CompletionStage<Map<ConfigEntity, Map<String, String>>> readAll(List<ConfigEntity> entities) {
        return registry.readAll(entities.stream().map(ConfigEntity::path).toList())
                .thenApply(nodes -> {
                    Map<ConfigEntity, Map<String, String>> found = new LinkedHashMap<>();
                    for (int index = 0; index < entities.size(); index++) {
                        ConfigEntity entity = entities.get(index);
                        nodes.get(index)
                                .flatMap(ConfigStore::parseIfSound)
                                .ifPresent(configs -> found.put(entity, configs));
                    }
                    return found;
                });
    }

    /** The brokers, running or not, that have settings of their own. */
    public CompletionStage<List<ConfigEntity>> brokers() {
        String type = ConfigEntity.CLUSTER_DEFAULT.type();
        return registry.children(ZnodePaths.CONFIGS + "/" + type)
                .thenApply(names -> names.stream()
                        .map(name -> new ConfigEntity(type, name))
                        .filter(entity -> !entity.equals(ConfigEntity.CLUSTER_DEFAULT))
                        .toList());
    }

    /** One setting of many entities, in their order. A node that cannot be read has none. */
    public CompletionStage<List<Optional<String>>> readSetting(String name, List<ConfigEntity> entities) {
        return registry.readAll(entities.stream().map(ConfigEntity::path).toList())
                .thenApply(
                        nodes -> nodes.stream().map(node -> setting(name, node)).toList());
    }

    private static Optional<String> setting(String name, Optional<Znode> node) {
        return node.flatMap(ConfigStore::parseIfSound).map(configs -> configs.get(name));
    }

    private static Optional<Map<String, String>> parseIfSound(Znode node) {
        try {
            return Optional.of(parse(Optional.of(node)));
        } catch (MalformedZnodeException reportedByTheBrokers) {
            return Optional.empty();
        }
    }

    /** The listener hears of every change that is announced after the stage has completed. */
    public CompletionStage<Subscription> watch(Listener listener) {
        return new NoticeWatch<>(registry, ZnodePaths.CONFIG_CHANGES, ConfigStore::readNotice, listener).start();
    }

    /** The same, for the names of one type's entities. */
    CompletionStage<Subscription> watch(String type, NoticeWatch.Listener<String> listener) {
        return watch(new Listener() {
            @Override
            public void changed(List<ConfigEntity> entities) {
                List<String> names = entities.stream()
                        .filter(entity -> entity.type().equals(type))
                        .map(ConfigEntity::name)
                        .toList();
                if (!names.isEmpty()) {
                    listener.changed(names);
                }
            }

            @Override
            public void anyMayHaveChanged() {
                listener.anyMayHaveChanged();
            }
        });
    }

    /** The content of an entity's node. */
    public static String toJson(Map<String, String> configs) {
        ObjectNode json = ZnodeJson.versioned(1);
        new TreeMap<>(configs).forEach(json.putObject("config")::put);
        return ZnodeJson.text(json);
    }

    CompletionStage<Map<String, String>> settingsIn(ConfigEntity entity, Optional<Znode> node) {
        if (isMissing(node) && entity.isBroker()) {
            return retentionMarks().substitute(entity);
        }
        return completedFuture(entity.isTopic() && isMissing(node) ? KEEP_EVERYTHING : parse(node));
    }

    private static boolean isMissing(Optional<Znode> node) {
        return node.filter(found -> !found.text().isEmpty()).isEmpty();
    }

    static Map<String, String> parse(Optional<Znode> node) {
        Map<String, String> configs = new TreeMap<>();
        node.filter(found -> !found.text().isEmpty())
                .map(found -> ZnodeJson.parse(found, json -> json.required("config")))
                .ifPresent(json -> json.forEachEntry((key, value) -> configs.put(key, value.asText())));
        return Collections.unmodifiableMap(configs);
    }

    private static ConfigEntity readNotice(Znode notice) {
        String[] parts = ZnodeJson.parse(notice, ConfigStore::entityPath).split("/", 2);
        if (parts.length < 2) {
            throw new MalformedZnodeException(notice.path(), "it names no entity");
        }
        return new ConfigEntity(parts[0], parts[1]);
    }

    private static String entityPath(JsonNode json) {
        return json.has("entity_path")
                ? json.path("entity_path").asText()
                : json.required("entity_type").asText() + "/"
                        + json.required("entity_name").asText();
    }
}
