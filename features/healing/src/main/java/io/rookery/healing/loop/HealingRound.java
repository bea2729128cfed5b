package io.rookery.healing.loop;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.registry.cluster.LiveBroker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the policies of one round of the loop share. */
public final class HealingRound {
    private final ClusterFacts cluster;
    private final long nowMillis;
    private final Optional<String> obstacle;
    private final Supplier<CompletionStage<DiskFacts>> diskReader;
    private @Nullable CompletionStage<DiskFacts> disks;

    public HealingRound(
            ClusterFacts cluster,
            long nowMillis,
            Optional<String> obstacle,
            Supplier<CompletionStage<DiskFacts>> diskReader) {
        this.cluster = cluster;
        this.nowMillis = nowMillis;
        this.obstacle = obstacle;
        this.diskReader = diskReader;
    }

    public ClusterFacts cluster() {
        return cluster;
    }

    /** On the monotonic clock. */
    public long nowMillis() {
        return nowMillis;
    }

    /** Why no policy may start anything now: a pause, a restore, or Kafka brokers. The loop then carries out only cancellations. */
    public Optional<String> obstacle() {
        return obstacle;
    }

    /** Asks every broker, once in a round and only if a policy wants to know. */
    public synchronized CompletionStage<DiskFacts> disks() {
        if (disks == null) {
            disks = diskReader.get();
        }
        return disks;
    }

    static Optional<String> obstacleIn(ClusterFacts cluster, boolean brokersAreAwaited) {
        if (cluster.state().pause().isPresent()) {
            String reason = cluster.state().pause().get();
            return Optional.of("Healing is paused%s. 'rookery heal resume' ends the pause."
                    .formatted(reason.isEmpty() ? "" : " (" + reason + ")"));
        }
        if (brokersAreAwaited) {
            return Optional.of(
                    "ZooKeeper has been restored, and brokers that may know of later assignments have not started yet. Start them, or wait ten minutes.");
        }
        List<Integer> kafka = cluster.brokers().values().stream()
                .filter(LiveBroker::isKafka)
                .map(LiveBroker::id)
                .toList();
        return kafka.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "The brokers %s run Kafka, which would not keep to the controller's throttle. Finish the takeover, or reassign with 'rookery drain' or 'rookery rebalance'."
                                .formatted(kafka));
    }
}
