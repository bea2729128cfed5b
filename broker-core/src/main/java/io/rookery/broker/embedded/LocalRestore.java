package io.rookery.broker.embedded;

import io.rookery.backup.LocalCopies;
import io.rookery.broker.BrokerServer;
import io.rookery.registry.Registry;
import io.rookery.registry.backup.Restore;
import io.rookery.registry.backup.ZooKeeperStatus;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.SystemClock;
import io.rookery.settings.BrokerSettings;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A local cluster owns its ZooKeeper and all its brokers, so it can restore the one without being asked. */
final class LocalRestore {
    private static final Logger LOG = LoggerFactory.getLogger(LocalRestore.class);
    private static final Set<ZooKeeperStatus> LOST =
            EnumSet.of(ZooKeeperStatus.EMPTY, ZooKeeperStatus.BEHIND, ZooKeeperStatus.RESTORING);

    private LocalRestore() {}

    /** Call it before any broker starts. */
    static void ifNeeded(List<BrokerSettings> brokers) {
        List<Path> directories = brokers.stream()
                .flatMap(broker -> broker.logDirectories().stream())
                .toList();
        new LocalCopies(new FileSystemDisk(), directories).readNewest().ifPresent(copy -> {
            try (Registry registry = BrokerServer.connectToZooKeeper(brokers.get(0))) {
                if (LOST.contains(
                        copy.compareWith(registry).toCompletableFuture().join())) {
                    LOG.warn("The cluster's ZooKeeper has lost data, and is restored from {}", copy);
                    new Restore(registry, copy)
                            .run(new SystemClock().wallMillis())
                            .toCompletableFuture()
                            .join();
                }
            }
        });
    }
}
