package io.rookery.healing.leader;

import io.rookery.api.BrokerContext;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.Replica;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** Samples the replicas that take writes, and no others. It lives on the hand-over lane. */
final class StallDetector {
    private final BrokerContext context;
    private final Executor lane;
    private final Runnable onWrites;
    private final Map<Replica, WatchedReplica> watched = new LinkedHashMap<>();

    /** @param onWrites runs on the lane when a replica begins to take writes */
    StallDetector(BrokerContext context, Executor lane, Runnable onWrites) {
        this.context = context;
        this.lane = lane;
        this.onWrites = onWrites;
    }

    /** Any thread may call it. */
    void awaitWrites(Replica replica) {
        replica.progress()
                .onNextWork(() -> lane.execute(() -> {
                    watched.computeIfAbsent(replica, WatchedReplica::new);
                    onWrites.run();
                }));
    }

    void sample() {
        for (WatchedReplica each : watched.values()) {
            each.sample(() -> context.metadata()
                    .snapshot()
                    .partition(each.replica().id())
                    .filter(known -> known.isr().size() > 1)
                    .isPresent());
            applyHold(each);
            if (each.isIdle()) {
                awaitWrites(each.replica());
            }
        }
        // Asked again, as a write may have begun just before the listener was in place.
        watched.values().removeIf(WatchedReplica::isIdle);
    }

    boolean isIdle() {
        return watched.isEmpty();
    }

    boolean isDiskStalled() {
        return watched.values().stream().anyMatch(WatchedReplica::isDiskStalled);
    }

    boolean isWriteStalled() {
        return watched.values().stream().anyMatch(WatchedReplica::isWriteStalled);
    }

    /** Whoever asks for the lock of one of these waits as long as the disk does. */
    Set<Replica> withStalledAppends() {
        return watched.values().stream()
                .filter(WatchedReplica::isAppendStalled)
                .map(WatchedReplica::replica)
                .collect(Collectors.toSet());
    }

    /** The partitions that this broker leads, and on which no follower keeps up. */
    Set<TopicPartition> withStalledFollowers() {
        return watched.values().stream()
                .filter(WatchedReplica::areFollowersStalled)
                .map(each -> each.replica().id())
                .collect(Collectors.toSet());
    }

    void holdAcksForHandover(List<Replica> leaders) {
        for (Replica leader : leaders) {
            WatchedReplica each = watched.computeIfAbsent(leader, WatchedReplica::new);
            each.holdAcksForHandover();
            applyHold(each);
        }
    }

    void stopDoubting() {
        for (WatchedReplica each : watched.values()) {
            each.stopDoubting();
            applyHold(each);
        }
    }

    /** For a broker that is leaving, and samples no more. */
    void close() {
        watched.keySet()
                .forEach(replica ->
                        replica.leaderAcks().setHeld(false, context.scheduler().workers()));
        watched.clear();
    }

    private void applyHold(WatchedReplica each) {
        each.replica()
                .leaderAcks()
                .setHeld(each.holdsAcks(), context.scheduler().workers());
    }
}
