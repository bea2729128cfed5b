package io.rookery.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.settings.BrokerSettings;
import io.rookery.broker.settings.ClusterSettings;
import io.rookery.log.LogDirectories;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.runtime.StartupException;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;

/** Which broker of which cluster this is. */
record Identity(int brokerId, String clusterId) {
    /** Agrees the identity between the settings, the directories and ZooKeeper. A conflict is found before any write. */
    static CompletionStage<Identity> establish(BrokerSettings settings, LogDirectories directories, World world) {
        int configuredId = settings.get(ClusterSettings.BROKER_ID);
        if (configuredId >= 0) {
            directories.requireBroker(configuredId);
        }
        OptionalInt knownId = configuredId >= 0 ? OptionalInt.of(configuredId) : directories.brokerId();
        var cluster = new ClusterStore(world.registry());
        return cluster.readClusterId()
                .thenCompose(stored -> {
                    stored.ifPresentOrElse(directories::requireCluster, () -> requireUnclaimed(settings, directories));
                    return cluster.createBasePaths()
                            .thenCompose(created -> stored.isPresent()
                                    ? completedFuture(stored.get())
                                    : cluster.found(
                                            Uuid.random(world.environment().random())));
                })
                .thenCompose(clusterId ->
                        brokerId(knownId, settings, world.registry()).thenApply(id -> new Identity(id, clusterId)))
                .thenApplyAsync(
                        identity -> {
                            directories.stamp(identity.brokerId(), identity.clusterId());
                            return identity;
                        },
                        world.scheduler().workers());
    }

    private static void requireUnclaimed(BrokerSettings settings, LogDirectories directories) {
        directories.clusterId().ifPresent(id -> {
            throw new StartupException(("The data in %s belongs to cluster %s, but ZooKeeper at %s has no cluster. "
                            + "Point zookeeper.connect at that cluster's ZooKeeper, or log.dirs at empty directories.")
                    .formatted(settings.logDirectories().get(0), id, settings.zooKeeperConnect()));
        });
    }

    private static CompletionStage<Integer> brokerId(OptionalInt known, BrokerSettings settings, Registry registry) {
        return known.isPresent()
                ? completedFuture(known.getAsInt())
                : new BrokerStore(registry).generateId(settings.get(ClusterSettings.RESERVED_BROKER_MAX_ID));
    }
}
