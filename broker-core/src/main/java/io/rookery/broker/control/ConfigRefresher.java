package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.config.StoredBrokerSettings;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.replication.ReplicaManager;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingsInForce;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts stored settings into force when ZooKeeper announces a change. It works in the control queue, so that a replica
 * being created with the settings from before the change is not missed.
 */
public record ConfigRefresher(
        StoredBrokerSettings stored,
        SettingsInForce settings,
        ControlQueue queue,
        StoredTopics topics,
        ReplicaManager replicas)
        implements ConfigStore.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigRefresher.class);

    /** The broker's settings were first read before the watch stood, so they are read once more. */
    public CompletionStage<Void> start() {
        return stored.store().watch(this).thenCompose(watching -> inQueue(this::refreshBroker));
    }

    @Override
    public void changed(List<ConfigEntity> entities) {
        if (entities.stream().anyMatch(entity -> entity.appliesToBroker(stored.brokerId()))) {
            inQueue(this::refreshBroker);
        }
        List<String> names = entities.stream()
                .filter(ConfigEntity::isTopic)
                .map(ConfigEntity::name)
                .toList();
        if (!names.isEmpty()) {
            inQueue(() -> refreshTopics(names));
        }
    }

    @Override
    public void anyMayHaveChanged() {
        inQueue(this::refreshBroker);
        inQueue(() -> refreshTopics(hostedTopics()));
    }

    private CompletionStage<Void> refreshBroker() {
        return stored.read()
                .thenComposeAsync(
                        texts -> {
                            BrokerSettings before = settings.current();
                            stored.adopt(settings, texts);
                            stored.markRetention(texts);
                            return before.hasTopicDefaultsOf(settings.current())
                                    ? completedFuture(null)
                                    : refreshTopics(hostedTopics());
                        },
                        queue.lane());
    }

    private CompletionStage<Void> refreshTopics(List<String> names) {
        // A name that has passed to a new topic must not bring its retention to the old one's logs.
        return topics.policies(names)
                .thenCompose(policies ->
                        topics.ids(names).thenAcceptAsync(ids -> replicas.configure(policies, ids), queue.lane()));
    }

    private List<String> hostedTopics() {
        return replicas.replicas().all().stream()
                .map(replica -> replica.id().topic())
                .distinct()
                .sorted()
                .toList();
    }

    private CompletionStage<Void> inQueue(Supplier<CompletionStage<Void>> job) {
        return queue.submit(job).exceptionally(failure -> {
            LOG.warn(
                    "Could not read the changed settings: {}",
                    Stages.cause(failure).getMessage());
            return null;
        });
    }
}
