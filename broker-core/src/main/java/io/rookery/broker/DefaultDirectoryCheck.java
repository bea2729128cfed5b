package io.rookery.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.recovery.LogDirectories;
import io.rookery.registry.Registry;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.StorageSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a broker without log.dirs from starting empty while its data is somewhere else: in another user's home, or in a
 * temporary folder that this process cannot see. An empty directory that somebody has named is a replaced disk.
 */
record DefaultDirectoryCheck(BrokerSettings settings, Disk disk, Registry registry) {
    private static final Logger LOG = LoggerFactory.getLogger(DefaultDirectoryCheck.class);

    /** Changes nothing, and may wait for the disk. A refusal is a {@link StartupException}. */
    CompletionStage<Void> run() {
        if (settings.ifSet(StorageSettings.LOG_DIRECTORIES).isPresent()) {
            return completedFuture(null);
        }
        Path directory = settings.logDirectories().get(0);
        if (settings.keepsLogsInTemporaryFolder()) {
            LOG.warn(
                    "log.dirs is not set, and the data is in {}, which the system may empty at any restart. Stop the broker, move that folder, and set log.dirs.",
                    directory);
        } else {
            LOG.info("log.dirs is not set, so the data is in {}", directory);
        }
        if (LogDirectories.inspect(disk, List.of(directory)).brokerId().isPresent()) {
            return completedFuture(null);
        }
        return registry.catchUp().thenCompose(current -> possibleFormerIds()).thenAccept(ids -> {
            if (!ids.isEmpty()) {
                throw new StartupException(
                        "log.dirs is not set and %s is empty, but the cluster has replicas on broker %d, so this broker may have data elsewhere: in /tmp/kafka-logs, or in another user's home. Set log.dirs to that folder, or to this one to start empty."
                                .formatted(directory, ids.get(0)));
            }
        });
    }

    /** A broker without a broker.id could be any absent one whose id was generated. */
    private CompletionStage<List<Integer>> possibleFormerIds() {
        int configured = settings.get(ClusterSettings.BROKER_ID);
        int highestByHand = settings.get(ClusterSettings.RESERVED_BROKER_MAX_ID);
        return brokersWithReplicas()
                .thenCombine(
                        new BrokerStore(registry).readLive(null),
                        (holders, live) -> holders.stream()
                                .filter(id -> configured >= 0
                                        ? id == configured
                                        : id > highestByHand && live.stream().noneMatch(broker -> broker.id() == id))
                                .toList());
    }

    private CompletionStage<List<Integer>> brokersWithReplicas() {
        var topics = new TopicStore(registry);
        return topics.readNames(null)
                .thenCompose(names -> Stages.all(names.stream()
                        .map(name -> topics.read(name, null).exceptionally(unreadable -> Optional.empty()))
                        .toList()))
                .thenApply(layouts -> layouts.stream()
                        .flatMap(Optional::stream)
                        .flatMap(layout -> layout.partitions().values().stream())
                        .flatMap(assignment -> assignment.replicas().stream())
                        .distinct()
                        .toList());
    }
}
