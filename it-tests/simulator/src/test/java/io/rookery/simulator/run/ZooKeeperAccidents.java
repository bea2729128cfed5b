package io.rookery.simulator.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.cluster.ClusterId;
import io.rookery.registry.cluster.MetadataPosition;
import io.rookery.runtime.Scheduler;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes data from ZooKeeper, and after a while mends it as the manual says. There is one accident at a time. */
final class ZooKeeperAccidents {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperAccidents.class);

    private record Backup(MemoryZooKeeper.Backup files, MetadataPosition version) {}

    private final RunContext stage;
    private final SimulatedCluster cluster;
    private final MemoryZooKeeper zooKeeper;
    private final SeededChoices choices;
    private final Scheduler scheduler;
    private final Losses losses;
    private final List<Backup> backups = new ArrayList<>();
    private final Set<String> topicsPutBack = new HashSet<>();
    private List<MetadataCopy> copiesAtAccident = List.of();
    private CompletableFuture<Void> restoring = completedFuture(null);
    private @Nullable Runnable cure;

    ZooKeeperAccidents(RunContext stage, Losses losses) {
        this.stage = stage;
        this.losses = losses;
        cluster = stage.cluster();
        zooKeeper = cluster.zooKeeper;
        choices = stage.choices();
        scheduler = stage.simulation().newScheduler();
    }

    void backUp() {
        if (cure == null) {
            backups.add(new Backup(zooKeeper.backUp(), new MetadataPosition(generation(), zooKeeper.zxid())));
        }
    }

    void wipe(int millis) {
        if (mayLoseEverything()) {
            zooKeeper.wipe();
            begin(millis, this::restore);
        }
    }

    /** A broker that has seen nothing since the backup cannot notice it, which the manual names as a limit. */
    void rollBack(int millis) {
        Backup backup = choices.pick(backups);
        if (mayLoseEverything()
                && copies().stream().allMatch(copy -> copy.version().isAfter(backup.version()))) {
            zooKeeper.rollBackTo(backup.files(), choices.oneIn(2));
            begin(millis, this::restore);
        }
    }

    /** Only a topic's own znode has to be put back. */
    void loseZnode(int millis) {
        TopicPartition partition = choices.pick(stage.lastingPartitions());
        String topic = ZnodePaths.topic(partition.topic());
        String path = choices.pick(List.of(
                topic,
                ZnodePaths.topicConfig(partition.topic()),
                ZnodePaths.partitionState(partition),
                ZnodePaths.ROOKERY));
        Optional<String> text = zooKeeper.text(path);
        // Routes are their source's settings, and end with them.
        boolean holdsRoutes =
                stage.routed().sources().contains(partition) && path.equals(ZnodePaths.topicConfig(partition.topic()));
        if (cure != null || text.isEmpty() || holdsRoutes) {
            return;
        }
        if (path.equals(topic) && choices.oneIn(2)) {
            LOG.info("{} loses its id", path);
            zooKeeper.put(path, text.get().replaceFirst("\"topic_id\":\"[^\"]*\",", ""));
            begin(millis, () -> {});
        } else {
            LOG.info("{} is deleted", path);
            zooKeeper.delete(path);
            begin(millis, () -> {
                if (path.equals(topic)) {
                    zooKeeper.put(path, text.get());
                    topicsPutBack.add(partition.topic());
                }
                // A controller puts a lost state back only when it next changes it. Its successor asks the replicas.
                if (zooKeeper.text(ZnodePaths.partitionState(partition)).isEmpty()
                        && zooKeeper.text(ZnodePaths.CONTROLLER).isPresent()) {
                    zooKeeper.delete(ZnodePaths.CONTROLLER);
                }
            });
        }
    }

    /** Ends the accident that is under way, if any. */
    void mend() {
        if (cure != null) {
            new RecordsOnDisk(stage).requireAllCommitted();
            Runnable due = cure;
            cure = null;
            due.run();
        }
    }

    private void begin(int millis, Runnable remedy) {
        losses.forbidMore();
        cure = remedy;
        scheduler.after(millis, () -> {
            if (cure == remedy) {
                mend();
            }
        });
    }

    private void restore() {
        MetadataCopy copy = choices.pick(copiesAtAccident);
        LOG.info("Restoring ZooKeeper from the copy at {}", copy.version());
        restoring = cluster.restore(copy).toCompletableFuture();
    }

    // A deleted topic that a copy still names comes back empty, which the checks would take for a loss.
    private boolean mayLoseEverything() {
        if (cure != null || !restoring.isDone() || !losses.areMadeUpFor()) {
            return false;
        }
        copiesAtAccident = copies();
        Optional<String> scratch = zooKeeper.text(ZnodePaths.topic(RunContext.SCRATCH.topic()));
        return copiesAtAccident.size() == stage.machines().size()
                && zooKeeper.children(ZnodePaths.TOPIC_DELETIONS).isEmpty()
                && topicsPutBack.stream().allMatch(this::canBeMerged)
                && copiesAtAccident.stream()
                        .allMatch(copy -> copy.cluster().generation() == generation()
                                && Optional.ofNullable(copy.topics().get(RunContext.SCRATCH.topic()))
                                        .filter(layout -> !scratch.orElse("")
                                                .contains(layout.id().toString()))
                                        .isEmpty());
    }

    // A merge adds only topics that a broker has both in its copy and among its logs. Before the cure has got so far, a
    // restore undoes it, and the logs stay strays until the znode is put back once more.
    private boolean canBeMerged(String topic) {
        return stage.machines().stream()
                .anyMatch(machine -> machine.spare(() -> hasLog(machine, topic)
                        && cluster.metadataCopy(machine.id())
                                .filter(copy -> copy.topics().containsKey(topic))
                                .isPresent()));
    }

    private boolean hasLog(Machine machine, String topic) {
        try {
            for (String directory : stage.directories()) {
                if (cluster.disk(machine.id())
                        .status(Path.of(directory, topic + "-0"))
                        .isPresent()) {
                    return true;
                }
            }
            return false;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private List<MetadataCopy> copies() {
        return stage.machines().stream()
                .flatMap(machine -> machine.spare(() -> cluster.metadataCopy(machine.id())).stream())
                .toList();
    }

    private long generation() {
        return zooKeeper
                .text(ZnodePaths.CLUSTER_ID)
                .map(text -> ClusterId.of(new Znode(ZnodePaths.CLUSTER_ID, text, 0, 0, 0, Znode.Owner.NONE, 0, 0))
                        .generation())
                .orElse(0L);
    }
}
