package io.rookery.console.status;

import io.rookery.broker.metadata.ClusterSnapshot;
import io.rookery.broker.metadata.PartitionMetadata;
import io.rookery.broker.metrics.BrokerMetrics;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.network.HttpHandler.Page;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.Replica;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The questions that an orchestrator puts to a broker that has started. */
record HealthChecks(BrokerMetrics vitals, boolean namesTopics) {
    private static final int MOST_NAMED = 10;

    Page ready() {
        return unreadiness().orElseGet(this::readinessOfDisks);
    }

    /** Clients must go on reaching a broker that still leads: to read, and to delete what fills it. */
    private Page readinessOfDisks() {
        List<Path> full = vitals.logs().fullDirectories();
        if (full.isEmpty()) {
            return Page.text(200, "Ready.");
        }
        String disks =
                namesTopics ? "The disk of " + full + " is nearly full." : "A log directory's disk is nearly full.";
        return vitals.logs().hasDirectoryWithRoom() || vitals.leaders() > 0
                ? Page.text(200, "Ready. " + disks)
                : Page.text(503, disks + " Free some space.");
    }

    /** A broker that is out of touch may hold an old picture of the ISRs, so it does not say yes. */
    Page stoppable() {
        return unreadiness().or(this::lackOfController).orElseGet(() -> {
            ClusterSnapshot cluster = vitals.metadata().snapshot();
            List<TopicPartition> needing = vitals.replicas().all().stream()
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
        return vitals.controller().status().holder().isPresent()
                ? Optional.empty()
                : Optional.of(Page.text(503, "There is no controller to move this broker's leaderships."));
    }

    private boolean isNeeded(PartitionMetadata state, MinimumIsr minimum, ClusterSnapshot cluster) {
        long others = state.isr().stream()
                .filter(member ->
                        member != vitals.brokerId() && cluster.brokers().containsKey(member))
                .count();
        return state.isr().contains(vitals.brokerId())
                && others < minimum.forReplicas(state.replicas().size());
    }

    private Optional<Page> unreadiness() {
        if (!vitals.registry().isConnected()) {
            return Optional.of(Page.text(
                    503, vitals.zooKeeperTrouble().get().orElse("This broker has no connection to ZooKeeper.")));
        }
        return vitals.metadata().isLive(vitals.brokerId())
                ? Optional.empty()
                : Optional.of(Page.text(503, "The controller does not list this broker."));
    }
}
