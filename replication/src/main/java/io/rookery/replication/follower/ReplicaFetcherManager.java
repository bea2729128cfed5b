package io.rookery.replication.follower;

import io.rookery.protocol.Address;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.replication.replica.Replica;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;

/** Spreads followed partitions over a few connections to each leader. One thread at a time may use it. */
public final class ReplicaFetcherManager implements AutoCloseable {
    private record FetcherKey(int leaderId, Address leader, int index) {}

    /** A fetcher, and the changes that it has yet to be told of. */
    private static final class FetcherEntry {
        final ReplicaFetcher fetcher;
        final List<TopicPartition> removed = new ArrayList<>();
        final Map<TopicPartition, PartitionFetchState> added = new LinkedHashMap<>();
        int size;

        FetcherEntry(ReplicaFetcher fetcher) {
            this.fetcher = fetcher;
        }
    }

    private record AssignedPartition(PartitionFetchState partition, FetcherKey key, FetcherEntry entry) {}

    private final FetcherContext context;
    private final Function<Address, RequestChannel> connector;
    private final Map<FetcherKey, FetcherEntry> fetchers = new LinkedHashMap<>();
    private final Map<TopicPartition, AssignedPartition> assigned = new LinkedHashMap<>();
    private final Map<Replica, FollowerAbsence> absences = new WeakHashMap<>();
    private int fetchersPerLeader;

    public ReplicaFetcherManager(FetcherContext context, Function<Address, RequestChannel> connector) {
        this.context = context;
        this.connector = connector;
        fetchersPerLeader = context.config().fetchersPerLeader();
    }

    /** The partition must not be followed already. It may wait for the disk. */
    public void add(Replica replica, LeaderAndEpoch term, Address leader, boolean inSync) {
        replica.asFollower(term, log -> {
            // With no epoch to compare, only what is known to be committed can be trusted.
            if (log.latestEpoch() < 0 && log.highWatermark() < log.endOffset()) {
                FollowerTruncation.apply(replica, log.highWatermark());
            }
        });
        assign(replica, term, leader, inSync);
    }

    private void assign(Replica replica, LeaderAndEpoch term, Address leader, boolean inSync) {
        FollowerConfig config = context.config();
        var key = new FetcherKey(term.leader(), leader, indexOf(replica.id()));
        FetcherEntry entry = fetchers.computeIfAbsent(
                key, missing -> new FetcherEntry(new ReplicaFetcher(context, leader, connector.apply(leader))));
        FollowerAbsence absence = absences.computeIfAbsent(replica, any -> new FollowerAbsence(context.clock()));
        var partition = new PartitionFetchState(replica, term, inSync, absence, config.maxBackoffMillis());
        entry.added.put(replica.id(), partition);
        entry.size++;
        assigned.put(replica.id(), new AssignedPartition(partition, key, entry));
    }

    public void remove(TopicPartition id) {
        AssignedPartition old = assigned.remove(id);
        if (old != null) {
            FetcherEntry entry = old.entry();
            entry.added.remove(id);
            entry.removed.add(id);
            entry.size--;
        }
    }

    /** Hands each fetcher its additions and removals in one step, and closes those left with nothing to do. */
    public void applyChanges() {
        for (FetcherEntry entry : fetchers.values()) {
            if (entry.size == 0) {
                entry.fetcher.close();
            } else if (!entry.removed.isEmpty() || !entry.added.isEmpty()) {
                entry.fetcher.change(List.copyOf(entry.removed), List.copyOf(entry.added.values()));
                entry.removed.clear();
                entry.added.clear();
            }
        }
        fetchers.values().removeIf(entry -> entry.size == 0);
    }

    /** Spreads the partitions over this many connections to each leader. It may wait for the disk. */
    public void resize(int perLeader) {
        if (perLeader == fetchersPerLeader) {
            return;
        }
        fetchersPerLeader = perLeader;
        for (AssignedPartition old : List.copyOf(assigned.values())) {
            PartitionFetchState partition = old.partition();
            TopicPartition id = partition.replica().id();
            if (old.key().index() != indexOf(id)) {
                partition.handOver();
                remove(id);
                assign(partition.replica(), partition.term(), old.key().leader(), !partition.lags());
            }
        }
        applyChanges();
    }

    public void throttle(long bytesPerSecond) {
        context.throttle().set(bytesPerSecond);
        onThrottleChanged();
    }

    public void onThrottleChanged() {
        fetchers.values().forEach(entry -> entry.fetcher.onThrottleChanged());
    }

    @Override
    public void close() {
        fetchers.values().forEach(entry -> entry.fetcher.close());
        fetchers.clear();
        assigned.clear();
    }

    private int indexOf(TopicPartition id) {
        return Math.floorMod(id.hashCode(), fetchersPerLeader);
    }
}
