package io.rookery.replication.follower;

import io.rookery.log.Log;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.RequestChannel;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.LeaderAndEpoch;
import io.rookery.replication.replica.Replica;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spreads followed partitions over a few connections to each leader. One thread at a time may use it. */
public final class ReplicaFetcherManager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaFetcherManager.class);

    private record Route(int leaderId, Address leader, int index) {}

    /** A fetcher, and the changes that it has yet to be told of. */
    private static final class Group {
        final ReplicaFetcher fetcher;
        final List<TopicPartition> removed = new ArrayList<>();
        final Map<TopicPartition, PartitionFetchState> added = new LinkedHashMap<>();
        int size;

        Group(ReplicaFetcher fetcher) {
            this.fetcher = fetcher;
        }
    }

    private record Assigned(PartitionFetchState partition, Route route, Group group) {}

    private final FetcherContext context;
    private final Function<Address, RequestChannel> connector;
    private final Map<Route, Group> groups = new LinkedHashMap<>();
    private final Map<TopicPartition, Assigned> assigned = new LinkedHashMap<>();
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
                FollowerTruncation.apply(log, log.highWatermark());
            }
        });
        assign(replica, term, leader, inSync);
    }

    private void assign(Replica replica, LeaderAndEpoch term, Address leader, boolean inSync) {
        FollowerConfig config = context.config();
        var route = new Route(term.leader(), leader, indexOf(replica.id()));
        Group group = groups.computeIfAbsent(
                route, missing -> new Group(new ReplicaFetcher(context, leader, connector.apply(leader))));
        FollowerAbsence absence = absences.computeIfAbsent(replica, any -> new FollowerAbsence(context.clock()));
        var partition = new PartitionFetchState(replica, term, inSync, absence, config.maxBackoffMillis());
        group.added.put(replica.id(), partition);
        group.size++;
        assigned.put(replica.id(), new Assigned(partition, route, group));
    }

    public void remove(TopicPartition id) {
        Assigned old = assigned.remove(id);
        if (old != null) {
            Group group = old.group();
            group.added.remove(id);
            group.removed.add(id);
            group.size--;
        }
    }

    /** Hands each fetcher its additions and removals in one step, and closes those left with nothing to do. */
    public void applyChanges() {
        for (Group group : groups.values()) {
            if (group.size == 0) {
                group.fetcher.close();
            } else if (!group.removed.isEmpty() || !group.added.isEmpty()) {
                group.fetcher.change(List.copyOf(group.removed), List.copyOf(group.added.values()));
                group.removed.clear();
                group.added.clear();
            }
        }
        groups.values().removeIf(group -> group.size == 0);
    }

    /** Spreads the partitions over this many connections to each leader. It may wait for the disk. */
    public void resize(int perLeader) {
        if (perLeader == fetchersPerLeader) {
            return;
        }
        fetchersPerLeader = perLeader;
        for (Assigned old : List.copyOf(assigned.values())) {
            PartitionFetchState partition = old.partition();
            TopicPartition id = partition.replica().id();
            if (old.route().index() != indexOf(id)) {
                partition.handOver();
                remove(id);
                // The next fetch acknowledges the log's end, and the old fetcher's sync may not have ended.
                if (partition.replica().isFlushDueBeforeFetch()) {
                    flush(partition);
                }
                assign(partition.replica(), partition.term(), old.route().leader(), !partition.lags());
            }
        }
        applyChanges();
    }

    public void throttle(long bytesPerSecond) {
        context.throttle().set(bytesPerSecond);
        onThrottleChanged();
    }

    public void onThrottleChanged() {
        groups.values().forEach(group -> group.fetcher.onThrottleChanged());
    }

    @Override
    public void close() {
        groups.values().forEach(group -> group.fetcher.close());
        groups.clear();
        assigned.clear();
    }

    private static void flush(PartitionFetchState partition) {
        try {
            partition.replica().asFollower(partition.term(), Log::flush);
        } catch (ApiException offline) {
            LOG.debug("Could not sync {}", partition.replica().id(), offline);
        }
    }

    private int indexOf(TopicPartition id) {
        return Math.floorMod(id.hashCode(), fetchersPerLeader);
    }
}
