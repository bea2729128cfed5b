package io.rookery.broker.control;

import io.rookery.broker.metadata.MetadataCache;
import io.rookery.log.LogManager;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.StopOrder;
import io.rookery.replication.replica.Term;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the logs of replicas that were moved away without this broker's hearing of it: it was down, or the
 * controller died first. The controller's metadata and ZooKeeper must agree that a log is not wanted here.
 */
public record StrayLogs(
        int brokerId,
        ControlQueue queue,
        MetadataCache metadata,
        LogManager logs,
        ReplicaManager replicas,
        TopicStore topics,
        Scheduler scheduler) {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogs.class);
    // A topic that ZooKeeper has lost by accident looks just like a deleted one, so its owner gets time to restore it.
    private static final int GRACE_HOURS = 24;

    /** Call it when the metadata is known to be complete. */
    void sweep() {
        sweep(logs.partitions(), false);
    }

    private void sweep(List<TopicPartition> suspects, boolean graceIsOver) {
        queue.submit(() -> {
                    List<TopicPartition> disowned =
                            suspects.stream().filter(this::isDisowned).toList();
                    return Stages.all(Grouping.byTopic(
                            disowned,
                            TopicPartition::topic,
                            (topic, ids) -> topics.read(topic, null)
                                    .thenAcceptAsync(
                                            layout -> dispose(topic, ids, layout, graceIsOver), queue.lane())));
                })
                .exceptionally(failure -> {
                    LOG.warn(
                            "Keeping logs that may have been moved away: {}",
                            Stages.cause(failure).getMessage());
                    return List.of();
                });
    }

    // An assignment that was edited by hand can leave out the only broker that is in sync.
    private boolean isDisowned(TopicPartition id) {
        return logs.find(id).isPresent()
                && metadata.snapshot()
                        .partition(id)
                        .filter(state -> state.replicas().contains(brokerId)
                                || state.isr().contains(brokerId))
                        .isEmpty();
    }

    private void dispose(
            String topic, List<TopicPartition> disowned, Optional<TopicLayout> layout, boolean graceIsOver) {
        if (layout.isEmpty() && !graceIsOver) {
            LOG.warn(
                    "Topic {} is not in ZooKeeper. Unless it is restored, its {} logs on broker {} will be deleted in {} hours",
                    topic,
                    disowned.size(),
                    brokerId,
                    GRACE_HOURS);
            scheduler.after(TimeUnit.HOURS.toMillis(GRACE_HOURS), () -> sweep(disowned, true));
            return;
        }
        List<StopOrder> orders = disowned.stream()
                .filter(id -> layout.map(stored -> stored.partitions().get(id.partition()))
                        .filter(assignment -> assignment.replicas().contains(brokerId))
                        .isEmpty())
                .map(id -> new StopOrder(id, Term.NO_EPOCH, true))
                .toList();
        if (!orders.isEmpty()) {
            LOG.info(
                    "Deleting {} logs of topic {}, whose replicas broker {} no longer has",
                    orders.size(),
                    topic,
                    brokerId);
            replicas.stop(orders);
        }
    }
}
