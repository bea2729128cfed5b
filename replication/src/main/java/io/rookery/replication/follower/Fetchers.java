package io.rookery.replication.follower;

import io.rookery.protocol.Address;
import io.rookery.protocol.RequestChannel;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;

/** Spreads followed partitions over a few connections to each leader. One thread at a time may use it. */
public final class Fetchers implements AutoCloseable {
    private record Route(int leaderId, Address leader, int index) {}

    /** A fetcher, and the changes that it has yet to be told of. */
    private static final class Group {
        final Fetcher fetcher;
        final List<TopicPartition> removed = new ArrayList<>();
        final Map<TopicPartition, Followed> added = new LinkedHashMap<>();
        int size;

        Group(Fetcher fetcher) {
            this.fetcher = fetcher;
        }
    }

    private final FetcherContext context;
    private final Function<Address, RequestChannel> connector;
    private final Map<Route, Group> groups = new LinkedHashMap<>();
    private final Map<TopicPartition, Group> groupOfPartition = new HashMap<>();
    private final Map<Replica, Absence> absences = new WeakHashMap<>();

    public Fetchers(FetcherContext context, Function<Address, RequestChannel> connector) {
        this.context = context;
        this.connector = connector;
    }

    /** The partition must not be followed already. It may wait for the disk. */
    public void add(Replica replica, Term term, Address leader, boolean inSync) {
        FollowerConfig config = context.config();
        replica.asFollower(term, log -> {
            // With no epoch to compare, only what is known to be committed can be trusted.
            if (log.latestEpoch() < 0 && log.highWatermark() < log.endOffset()) {
                Truncation.apply(log, log.highWatermark());
            }
        });
        var route =
                new Route(term.leader(), leader, Math.floorMod(replica.id().hashCode(), config.fetchersPerLeader()));
        Group group = groups.computeIfAbsent(
                route, missing -> new Group(new Fetcher(context, leader, connector.apply(leader))));
        group.added.put(
                replica.id(),
                new Followed(
                        replica,
                        term,
                        inSync,
                        absences.computeIfAbsent(replica, any -> new Absence(context.clock())),
                        config.maxBackoffMillis()));
        group.size++;
        groupOfPartition.put(replica.id(), group);
    }

    public void remove(TopicPartition id) {
        Group group = groupOfPartition.remove(id);
        if (group != null) {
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
        groupOfPartition.clear();
    }
}
