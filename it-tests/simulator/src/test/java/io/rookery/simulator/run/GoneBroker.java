package io.rookery.simulator.run;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.runtime.Scheduler;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one broker away for good, where the others can hold its replicas. The cluster must then become whole without it. It is brought back, as the manual says, only for what is meant to wait for it. That also shows that a copy which may be the only one is never given up.
 */
final class GoneBroker {
    private static final Logger LOG = LoggerFactory.getLogger(GoneBroker.class);
    // Longer than a session, a restart and an election.
    private static final int CHECK_MILLIS = 6000;

    private final RunContext stage;
    private final Scheduler scheduler;
    private @Nullable Machine gone;

    GoneBroker(RunContext stage) {
        this.stage = stage;
        scheduler = stage.simulation().newScheduler();
    }

    void takeAway(Machine victim) {
        victim.kill();
        if (gone == null && stage.machines().size() > Operator.REPLICAS) {
            LOG.info("Broker {} is gone for good", victim.id());
            gone = victim;
            victim.setGone(true);
        }
    }

    /** Call it when the other faults have ended. */
    void returnIfAwaited() {
        if (gone != null) {
            scheduler.after(CHECK_MILLIS, () -> awaitedFor().ifPresentOrElse(this::bringBack, this::returnIfAwaited));
        }
    }

    private void bringBack(String reason) {
        LOG.info("Broker {} is brought back, as {}", gone.id(), reason);
        gone.setGone(false);
        gone.start();
    }

    private Optional<String> awaitedFor() {
        MemoryZooKeeper zooKeeper = stage.cluster().zooKeeper;
        if (!zooKeeper.children(ZnodePaths.AWAITED_BROKERS).isEmpty()) {
            return Optional.of("a restore waits for it");
        }
        return stage.partitions().stream()
                .flatMap(id -> assignment(id)
                        .filter(stored -> stored.replicas().contains(gone.id()))
                        .flatMap(stored -> awaitedFor(id, stored))
                        .stream())
                .findFirst();
    }

    private Optional<String> awaitedFor(TopicPartition id, ReplicaAssignment assignment) {
        if (stage.cluster().zooKeeper.text(ZnodePaths.topicDeletion(id.topic())).isPresent()) {
            return Optional.of("the deletion of " + id + " waits for it");
        }
        if (stage.cluster().leader(id) < 0) {
            return Optional.of(id + " has no leader");
        }
        boolean wanted = assignment.isReassigning()
                && assignment.owner() == ReassignmentOwner.REQUEST
                && assignment.target().contains(gone.id());
        return wanted ? Optional.of("the operator has reassigned " + id + " to it") : Optional.empty();
    }

    private Optional<ReplicaAssignment> assignment(TopicPartition id) {
        String path = ZnodePaths.topic(id.topic());
        return stage.cluster()
                .zooKeeper
                .text(path)
                .map(text -> TopicLayout.of(new Znode(path, text, 0, 0, 0, Znode.Owner.NONE, 0, 0))
                        .partitions()
                        .get(id.partition()));
    }
}
