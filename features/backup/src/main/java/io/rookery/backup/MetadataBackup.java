package io.rookery.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.Registry;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.RestoreMerge;
import io.rookery.registry.backup.SeenZooKeeperState;
import io.rookery.registry.backup.ZooKeeperStatus;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.FeatureSwitch;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.runtime.Environment;
import io.rookery.runtime.StartupException;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Keeps a broker's copy of the metadata, and checks ZooKeeper against it. A start calls the first three methods in turn. */
public final class MetadataBackup {
    private final Registry registry;
    private final Environment environment;
    private final LocalCopies files;
    private final ZooKeeperVerifier verifier;
    private final int knownLeaderEpoch;
    private volatile Optional<MetadataCopy> unmerged;
    private volatile boolean othersAwaited;
    private volatile Optional<MetadataCopier> copier = Optional.empty();

    /** Reads the broker's copy from its disks. */
    public MetadataBackup(LocalCopies files, Registry registry, String zooKeeperAddress, Environment environment) {
        this.files = files;
        this.registry = registry;
        this.environment = environment;
        unmerged = files.readNewest();
        knownLeaderEpoch = unmerged.map(MetadataCopy::highestLeaderEpoch).orElse(0);
        verifier = new ZooKeeperVerifier(
                registry,
                environment.scheduler(),
                zooKeeperAddress,
                files.directories().get(0),
                unmerged.map(copy -> SeenZooKeeperState.of(copy.nodes(), copy.unmarked())));
    }

    /** Call it before anything else uses ZooKeeper. It fails with a {@link StartupException} if that must not be used. */
    public CompletionStage<Void> verifyZooKeeper() {
        return verifier.start().thenCompose(status -> {
            boolean featuresWereOn =
                    unmerged.filter(copy -> copy.featureSwitch().enabled()).isPresent();
            if (status != ZooKeeperStatus.RESTORED) {
                unmerged = Optional.empty();
            }
            return featuresWereOn ? keepFeaturesOn() : completedFuture(null);
        });
    }

    /** Call it once the cluster has an id, and before this broker's logs are compared with ZooKeeper. */
    public CompletionStage<Void> mergeIfRestored(int brokerId, Set<TopicPartition> logs) {
        // A cluster that this broker has just founded had no id to expect.
        verifier.checkAgain();
        Optional<MetadataCopy> own = unmerged;
        unmerged = Optional.empty();
        return own.map(copy -> RestoreMerge.run(registry, copy, brokerId, logs))
                .orElseGet(() -> completedFuture(null))
                .thenCompose(merged -> new AwaitedBrokers(registry).arrive(brokerId, environment.scheduler()))
                .thenAccept(awaited -> othersAwaited = awaited);
    }

    public void startCopying(int brokerId, MetadataCache metadata) {
        var started = new MetadataCopier(brokerId, registry, environment, files, verifier, metadata);
        copier = Optional.of(started);
        started.start(knownLeaderEpoch);
    }

    /** The rest of a start. After a restore it would wait for ZooKeeper for ever, so it is made to fail. */
    public <T> CompletionStage<T> untilRestored(CompletionStage<T> start) {
        CompletableFuture<String> restored = verifier.restored().toCompletableFuture();
        restored.thenRunAsync(
                () -> {
                    if (!start.toCompletableFuture().isDone()) {
                        registry.close();
                    }
                },
                environment.scheduler().diskWorkers());
        return start.exceptionallyCompose(failure -> restored.isDone()
                ? restored.thenApply(reason -> {
                    throw new StartupException(reason);
                })
                : CompletableFuture.failedStage(failure));
    }

    /** Call it before logs of these topics are created. */
    public CompletionStage<Void> include(Collection<String> topics) {
        return copier.map(running -> running.include(topics)).orElseGet(() -> completedFuture(null));
    }

    /** Empty unless a restore still waits for brokers. They may know a longer retention, so nothing expires until then. */
    public Optional<CompletionStage<Void>> untilAllHaveMerged() {
        return othersAwaited
                ? Optional.of(new AwaitedBrokers(registry).untilNone(environment.scheduler()))
                : Optional.empty();
    }

    public ZooKeeperVerifier verifier() {
        return verifier;
    }

    /** A clean stop saves the latest changes. After the stage, nothing is written to the disks. */
    public CompletionStage<Void> close(boolean clean) {
        return copier.map(running -> clean ? running.close() : running.abandon())
                .orElseGet(() -> completedFuture(null));
    }

    /** The logs may hold what only these features can read. Beside Kafka, though, the switch was removed on purpose. */
    private CompletionStage<Void> keepFeaturesOn() {
        var cluster = new ClusterStore(registry);
        return cluster.readFeatureSwitch()
                .thenCompose(found -> !found.equals(FeatureSwitch.OFF)
                        ? completedFuture(null)
                        : new BrokerStore(registry)
                                .readLive(null)
                                .thenCompose(live -> live.stream().anyMatch(LiveBroker::isKafka)
                                        ? completedFuture(null)
                                        : cluster.turnFeaturesOn()));
    }
}
