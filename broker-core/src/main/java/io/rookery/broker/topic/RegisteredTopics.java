package io.rookery.broker.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.control.StoredTopics;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.Uuid;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.topics.TopicStore;
import io.rookery.replication.replica.TopicPolicy;
import io.rookery.runtime.Stages;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.TopicSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads topics' settings and ids from ZooKeeper. */
public final class RegisteredTopics implements StoredTopics {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredTopics.class);

    private record Overrides(String topic, Map<String, String> values) {}

    private final SettingsInForce broker;
    private final Registry registry;
    private final ConfigStore configs;
    private final TopicStore topics;
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();

    public RegisteredTopics(SettingsInForce broker, Registry registry) {
        this.broker = broker;
        this.registry = registry;
        this.configs = new ConfigStore(registry);
        this.topics = new TopicStore(registry);
    }

    @Override
    public CompletionStage<Map<String, TopicPolicy>> policies(Collection<String> names) {
        if (names.isEmpty()) {
            return completedFuture(Map.of());
        }
        // A server that has yet to hear of a new topic would show it without settings, and no notice would follow.
        return registry.catchUp()
                .thenCombine(Stages.all(names.stream().map(this::overrides).toList()), (current, all) -> resolve(all));
    }

    // Most topics have the same overrides, and can share a policy.
    private Map<String, TopicPolicy> resolve(List<Overrides> all) {
        Map<Map<String, String>, TopicPolicy> shared = new HashMap<>();
        Function<Overrides, TopicPolicy> policy =
                own -> shared.computeIfAbsent(own.values(), unseen -> policy(own.topic(), own.values()));
        return all.stream().collect(Collectors.toMap(Overrides::topic, policy));
    }

    @Override
    public CompletionStage<Map<String, Uuid>> ids(Collection<String> names) {
        if (names.isEmpty()) {
            return completedFuture(Map.of());
        }
        Map<String, Uuid> ids = new ConcurrentHashMap<>();
        return registry.catchUp()
                .thenCompose(current -> Stages.all(names.stream()
                        .map(name -> id(name).thenAccept(id -> id.ifPresent(found -> ids.put(name, found))))
                        .toList()))
                .thenApply(done -> ids);
    }

    private CompletionStage<Optional<Uuid>> id(String topic) {
        return topics.readId(topic)
                .thenApply(id -> id.filter(found -> !found.isZero()))
                .exceptionally(failure -> {
                    if (Stages.cause(failure) instanceof MalformedZnodeException) {
                        return Optional.empty();
                    }
                    throw new CompletionException(Stages.cause(failure));
                });
    }

    // One broken node must not keep a broker from taking the controller's other commands.
    private CompletionStage<Overrides> overrides(String topic) {
        return configs.readStored(ConfigEntity.topic(topic))
                .thenCompose(stored -> stored.isPresent() ? completedFuture(stored.get()) : reportMissing(topic))
                .exceptionally(failure -> {
                    if (!(Stages.cause(failure) instanceof MalformedZnodeException malformed)) {
                        throw new CompletionException(Stages.cause(failure));
                    }
                    LOG.error(
                            "{} Until then, topic {} has the broker's defaults and keeps every record.",
                            malformed.getMessage(),
                            topic);
                    return ConfigStore.KEEP_EVERYTHING;
                })
                .thenApply(values -> new Overrides(topic, values));
    }

    private CompletionStage<Map<String, String>> reportMissing(String topic) {
        return topics.isLive(topic).thenApply(exists -> {
            if (exists) {
                LOG.warn(
                        "The settings of topic {} are missing from ZooKeeper, so it keeps every record. Set them again, cleanup.policy among them, with `rookery config set`.",
                        topic);
            }
            return ConfigStore.KEEP_EVERYTHING;
        });
    }

    private TopicPolicy policy(String topic, Map<String, String> overrides) {
        TopicSettings settings = TopicSettings.resolve(broker.current(), overrides);
        for (String name : settings.notActedOn()) {
            if (warnedOf.add(name)) {
                LOG.warn(
                        "Topic {} sets {}, which is stored but has no effect, on this topic or any other", topic, name);
            }
        }
        settings.problems().stream()
                .filter(warnedOf::add)
                .forEach(problem -> LOG.warn("In the settings of topic {}: {}", topic, problem));
        return TopicPolicies.of(settings);
    }

    public CompletionStage<Map<String, MinimumIsr>> minimumIsrs(Collection<String> topics) {
        return policies(topics)
                .thenApply(policies -> policies.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().minInSyncReplicas())));
    }
}
