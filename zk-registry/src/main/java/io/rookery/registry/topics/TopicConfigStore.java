package io.rookery.registry.topics;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.Json;
import io.rookery.registry.Registry;
import io.rookery.registry.Subscription;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** The settings that topics override. */
public final class TopicConfigStore {
    /** Hears which configs to read again. It runs on the registry's thread. */
    public interface Listener {
        void changed(List<String> topics);

        /** Notices may have been missed, as after an expired session. */
        void anyMayHaveChanged();
    }

    private final Registry registry;

    public TopicConfigStore(Registry registry) {
        this.registry = registry;
    }

    /** The overrides of every topic asked for, in that order; none for a topic without a config node. */
    public CompletionStage<Map<String, Map<String, String>>> read(Collection<String> topics) {
        List<String> names = List.copyOf(topics);
        return Stages.all(names.stream().map(this::read).toList()).thenApply(configs -> {
            Map<String, Map<String, String>> byTopic = new LinkedHashMap<>();
            for (int index = 0; index < names.size(); index++) {
                byTopic.put(names.get(index), configs.get(index));
            }
            return byTopic;
        });
    }

    public CompletionStage<Map<String, String>> read(String topic) {
        return registry.read(ZnodePaths.topicConfig(topic))
                .thenApply(node -> node.filter(found -> !found.text().isEmpty())
                        .map(TopicConfigStore::parse)
                        .orElse(Map.of()));
    }

    /** The listener hears of every change that is announced after the stage has completed. */
    public CompletionStage<Subscription> watch(Listener listener) {
        return new ConfigNotices(registry, listener).start();
    }

    static String toJson(Map<String, String> configs) {
        ObjectNode json = Json.versioned(1);
        new TreeMap<>(configs).forEach(json.putObject("config")::put);
        return Json.text(json);
    }

    private static Map<String, String> parse(Znode node) {
        return Json.parse(node, json -> {
            Map<String, String> configs = new TreeMap<>();
            json.required("config").forEachEntry((key, value) -> configs.put(key, value.asText()));
            return Collections.unmodifiableMap(configs);
        });
    }
}
