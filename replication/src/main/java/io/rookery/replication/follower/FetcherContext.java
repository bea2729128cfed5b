package io.rookery.replication.follower;

import io.rookery.protocol.MinimumIsr;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Clock;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Scheduler;
import java.util.List;
import java.util.function.LongSupplier;

/** What the fetchers of a broker share. */
public record FetcherContext(
        int brokerId,
        FollowerConfig config,
        RateLimit throttle,
        LongSupplier brokerEpoch,
        ClusterView cluster,
        Clock clock,
        Scheduler scheduler) {
    /**
     * Whether a replica takes no records for now, as it is full or slow and the ISR does without it. It still fetches now
     * and then, to learn what its leader has deleted.
     */
    boolean isSuspended(Replica replica) {
        if (!replica.sparesCopying()) {
            return false;
        }
        List<Integer> isr = cluster.isrOf(replica.id());
        int minimum = replica.policy().minInSyncReplicas().forReplicas(cluster.replicaCountOf(replica.id()));
        return !isr.contains(brokerId) && MinimumIsr.isMetWithout(brokerId, isr, minimum);
    }
}
