package io.rookery.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.takeover.StartObstacles;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;

/** Which broker of which cluster this is. */
record BrokerIdentity(int brokerId, String clusterId) {
    /** Agrees the identity between the settings, the directories and ZooKeeper. An obstacle is found before any write. */
    static CompletionStage<BrokerIdentity> establish(
            BrokerSettings settings, LogDirectories directories, Platform platform) {
        var obstacles = new StartObstacles(settings, directories, platform.registry());
        var cluster = new ClusterStore(platform.registry());
        return obstacles
                .requireNone()
                .thenCompose(none -> cluster.createBasePaths())
                .thenCompose(created -> cluster.readClusterId())
                .thenCompose(stored -> stored.isPresent()
                        ? completedFuture(stored.get())
                        : cluster.found(Uuid.random(platform.environment().random())))
                .thenCompose(clusterId -> brokerId(obstacles.brokerId(), settings, platform.registry())
                        .thenApply(id -> new BrokerIdentity(id, clusterId)))
                .thenApplyAsync(
                        identity -> {
                            directories.stamp(identity.brokerId(), identity.clusterId());
                            return identity;
                        },
                        platform.scheduler().diskWorkers());
    }

    private static CompletionStage<Integer> brokerId(OptionalInt known, BrokerSettings settings, Registry registry) {
        return known.isPresent()
                ? completedFuture(known.getAsInt())
                : new BrokerStore(registry).generateId(settings.get(ClusterSettings.RESERVED_BROKER_MAX_ID));
    }
}
