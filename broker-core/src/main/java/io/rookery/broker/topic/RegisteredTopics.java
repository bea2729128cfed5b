package io.rookery.broker.topic;

import io.rookery.broker.control.StoredTopics;
import io.rookery.broker.settings.SettingsInForce;
import io.rookery.broker.settings.TopicSettings;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.topics.TopicStore;
import io.rookery.replication.replica.TopicPolicy;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads topics' settings and ids from ZooKeeper. */
public final class RegisteredTopics implements StoredTopics {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredTopics.class);

    private final SettingsInForce broker;
    private final ConfigStore configs;
    private final TopicStore topics;
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();

    public RegisteredTopics(SettingsInForce broker, Registry registry) {
        this.broker = broker;
        this.configs = new ConfigStore(registry);
        this.topics = new TopicStore(registry);
    }

    @Override
    public CompletionStage<Map<String, TopicPolicy>> policies(Collection<String> names) {
        return configs.readTopics(names).thenApply(overrides -> {
            // Most topics have the same overrides, and can share a policy.
            Map<Map<String, String>, TopicPolicy> shared = new HashMap<>();
            Map<String, TopicPolicy> policies = new HashMap<>();
            overrides.forEach((topic, own) ->
                    policies.put(topic, shared.computeIfAbsent(own, unseen -> policy(topic, own))));
            return policies;
        });
    }

    @Override
    public CompletionStage<Optional<Uuid>> id(String topic) {
        return topics.readId(topic);
    }

    private TopicPolicy policy(String topic, Map<String, String> overrides) {
        TopicSettings settings = TopicSettings.resolve(broker.current(), overrides);
        for (String name : settings.notActedOn()) {
            if (warnedOf.add(name)) {
                LOG.warn(
                        "Topic {} sets {}, which is stored but has no effect, on this topic or any other", topic, name);
            }
        }
        return Policies.of(settings);
    }
}
