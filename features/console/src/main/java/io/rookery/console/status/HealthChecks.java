package io.rookery.console.status;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.Replica;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The questions that an orchestrator puts to a broker that has started. */
public record HealthChecks(BrokerMetrics metrics, boolean namesTopics) {
    private static final int MOST_NAMED = 10;

    public Page ready() {
        return unreadiness().orElseGet(this::readinessOfDisks);
    }

    /** Clients must go on reaching a broker that still leads: to read, and to delete what fills it. */
    private Page readinessOfDisks() {
        List<Path> full = metrics.logs().fullDirectories();
        if (full.isEmpty()) {
            return Page.text(200, "Ready.");
        }
        String disks =
                namesTopics ? "The disk of " + full + " is nearly full." : "A log directory's disk is nearly full.";
        return metrics.logs().hasDirectoryWithRoom() || metrics.leaders() > 0
                ? Page.text(200, "Ready. " + disks)
                : Page.text(503, disks + " Free some space.");
    }

    /** A broker that is out of touch may hold an old picture of the ISRs, so it does not say yes. */
    public Page stoppable() {
        return unreadiness().or(this::lackOfController).orElseGet(() -> {
            ClusterSnapshot cluster = metrics.metadata().snapshot();
            List<TopicPartition> needing = metrics.replicas().all().stream()
                    .filter(replica -> cluster.partition(replica.id())
                            .filter(state -> isNeeded(state, replica.policy().minInSyncReplicas(), cluster))
                            .isPresent())
                    .map(Replica::id)
                    .sorted()
                    .toList();
            String examples =
                    namesTopics ? ", among them " + needing.subList(0, Math.min(MOST_NAMED, needing.size())) : "";
            return needing.isEmpty()
                    ? Page.text(200, "This broker can be stopped.")
                    : Page.text(
                            503,
                            "Without this broker, %d of its partitions would be below the minimum ISR%s."
                                    .formatted(needing.size(), examples));
        });
    }

    // Readiness ignores this: leaders serve on, and an orchestrator would take every broker from its clients.
    private Optional<Page> lackOfController() {
        return metrics.controller().status().holder().isPresent()
                ? Optional.empty()
                : Optional.of(Page.text(503, "There is no controller to move this broker's leaderships."));
    }

    private boolean isNeeded(PartitionMetadata state, MinimumIsr minimum, ClusterSnapshot cluster) {
        List<Integer> liveIsr =
                state.isr().stream().filter(cluster.brokers()::containsKey).toList();
        return state.isr().contains(metrics.brokerId())
                && !MinimumIsr.isMetWithout(
                        metrics.brokerId(),
                        liveIsr,
                        minimum.forReplicas(state.replicas().size()));
    }

    private Optional<Page> unreadiness() {
        if (!metrics.registry().isConnected()) {
            return Optional.of(Page.text(
                    503, metrics.zooKeeperTrouble().get().orElse("This broker has no connection to ZooKeeper.")));
        }
        return metrics.metadata().snapshot().brokers().containsKey(metrics.brokerId())
                ? Optional.empty()
                : Optional.of(Page.text(503, "The controller does not list this broker."));
    }
}
