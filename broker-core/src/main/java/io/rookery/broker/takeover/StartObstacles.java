package io.rookery.broker.takeover;

import io.rookery.log.recovery.LogDirectories;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryException;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.StoredSettings;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.tiering.policy.TieringSettings;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What in ZooKeeper keeps a broker from serving these directories faithfully. Looking changes nothing. */
public record StartObstacles(BrokerSettings settings, LogDirectories directories, Registry registry) {
    private static final int MOST_NAMED = 5;

    /** Empty for a new broker that has yet to be given one. */
    public OptionalInt brokerId() {
        int configured = settings.get(ClusterSettings.BROKER_ID);
        return configured >= 0 ? OptionalInt.of(configured) : directories.brokerId();
    }

    /** Fails with a {@link StartupException} for the first obstacle. */
    public CompletionStage<Void> requireNone() {
        return find().thenAccept(found -> {
            if (!found.isEmpty()) {
                throw new StartupException(found.get(0).text());
            }
        });
    }

    CompletionStage<List<TakeoverFinding>> find() {
        return Stages.all(Stream.of(otherOwner(), migration(), laterRelease(), tieredTopics(), missedSettings())
                        .map(search -> search.exceptionally(StartObstacles::unreadable))
                        .toList())
                .thenApply(found ->
                        found.stream().flatMap(Optional::stream).distinct().toList());
    }

    public CompletionStage<StoredSettings> storedSettings() {
        var store = new ConfigStore(registry);
        return store.read(ConfigEntity.broker(brokerId().orElse(-1)))
                .thenCombine(store.read(ConfigEntity.CLUSTER_DEFAULT), StoredSettings::new);
    }

    static String some(List<String> names) {
        return names.size() <= MOST_NAMED
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, MOST_NAMED)) + " and " + (names.size() - MOST_NAMED) + " more";
    }

    private CompletionStage<Optional<TakeoverFinding>> otherOwner() {
        return new ClusterStore(registry)
                .readClusterId()
                .thenApply(stored -> TakeoverFinding.refusalOf("log.dirs", () -> {
                    brokerId().ifPresent(directories::requireBroker);
                    stored.ifPresentOrElse(directories::requireCluster, this::requireUnclaimed);
                }));
    }

    private void requireUnclaimed() {
        directories.clusterId().ifPresent(id -> {
            throw new StartupException(
                    "The data in %s belongs to cluster %s, but ZooKeeper at %s has no cluster. Point zookeeper.connect at that cluster's ZooKeeper. If that has lost its data, rebuild it with 'rookery znodes restore'."
                            .formatted(settings.logDirectories().get(0), id, settings.zooKeeperConnect()));
        });
    }

    private CompletionStage<Optional<TakeoverFinding>> migration() {
        var finding = TakeoverFinding.blocks(
                "KRaft migration",
                "This cluster is being migrated to KRaft, whose controller now holds its metadata. Revert the migration as Kafka's manual says, which ends with deleting the znodes /controller and /migration.");
        return new ClusterStore(registry)
                .isMigrating()
                .thenApply(migrating -> Optional.of(finding).filter(any -> migrating));
    }

    private CompletionStage<Optional<TakeoverFinding>> laterRelease() {
        return new ClusterStore(registry).readFeatureSwitch().thenApply(readable -> Optional.empty());
    }

    /** Rookery marks the topics that it tiers, since the feature switch could be lost. */
    private CompletionStage<Optional<TakeoverFinding>> tieredTopics() {
        return new TopicStore(registry)
                .readNames(null)
                .thenCompose(topics -> topicsWith(
                        topics,
                        TieredStorageSettings.REMOTE_STORAGE,
                        value -> value.map(text -> text.trim().strip())
                                .filter("true"::equalsIgnoreCase)
                                .isPresent()))
                .thenCompose(tiered -> topicsWith(tiered, TieringSettings.LAYOUT, Optional::isEmpty))
                .thenCombine(
                        new ClusterStore(registry).readFeatureSwitch(),
                        (unmarked, features) -> unlessNone(
                                features.enabled() ? List.of() : unmarked,
                                "tiered storage",
                                "These topics keep records in Kafka's tiered storage, which Rookery cannot read: %s. Copy them to topics without it, and delete them."));
    }

    private CompletionStage<List<String>> topicsWith(
            List<String> topics, Setting<?> setting, Predicate<Optional<String>> test) {
        return new ConfigStore(registry)
                .readSetting(
                        setting.name(), topics.stream().map(ConfigEntity::topic).toList())
                .thenApply(values -> IntStream.range(0, topics.size())
                        .filter(index -> test.test(values.get(index)))
                        .mapToObj(topics::get)
                        .toList());
    }

    private CompletionStage<Optional<TakeoverFinding>> missedSettings() {
        return storedSettings()
                .thenApply(
                        stored -> settings.with(stored)
                                .listenerObstacle()
                                .map(
                                        obstacle -> TakeoverFinding.blocks(
                                                "stored settings",
                                                "The listeners cannot be opened with the settings that are stored in ZooKeeper. "
                                                        + obstacle
                                                        + " Stored settings change with kafka-configs.sh, and with its --zookeeper option while the broker is down.")));
    }

    private static Optional<TakeoverFinding> unlessNone(List<String> names, String subject, String text) {
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(TakeoverFinding.blocks(subject, text.formatted(some(names))));
    }

    private static Optional<TakeoverFinding> unreadable(Throwable failure) {
        if (Stages.cause(failure) instanceof RegistryException refusal) {
            return Optional.of(TakeoverFinding.blocks("ZooKeeper", refusal));
        }
        throw new CompletionException(Stages.cause(failure));
    }
}
