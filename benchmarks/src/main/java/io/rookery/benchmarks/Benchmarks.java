package io.rookery.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Runs workloads against a running cluster, and prints a name and a figure on each line. */
public final class Benchmarks {
    private static final Map<String, Workload> WORKLOADS = Map.ofEntries(
            Map.entry("commits", new OffsetCommitWorkload()),
            Map.entry("join", new GroupJoinWorkload()),
            Map.entry("load", new CoordinatorLoadWorkload()),
            Map.entry("compaction", new CompactionWorkload()),
            Map.entry("move", new ReassignmentWorkload()),
            Map.entry("transactions", new TransactionWorkload()),
            Map.entry("bulk", new ThroughputWorkload()),
            Map.entry("acls", new ManyAclsWorkload()),
            Map.entry("partitions", ManyPartitionsWorkload.CREATE),
            Map.entry("partitions-failover", ManyPartitionsWorkload.KILL_CONTROLLER),
            Map.entry("partitions-in-sync", ManyPartitionsWorkload.AWAIT_SYNC),
            Map.entry("long-log", LongLogWorkload.FILL),
            Map.entry("seeks", LongLogWorkload.SEEK),
            Map.entry("old-reads", new CatchUpReadWorkload(LongLogWorkload.PARTITION, List.of(1, 2, 3), 60, 30)),
            Map.entry("tier-local", TieringWorkload.FILL_LOCAL),
            Map.entry("tier-warm-up", TieringWorkload.WARM_UP),
            Map.entry("tier-upload", TieringWorkload.UPLOAD),
            Map.entry("tier-read", TieringWorkload.READ),
            Map.entry("tier-writer", TieringWorkload.WRITER),
            Map.entry("tier-replica", TieringWorkload.NEW_REPLICA),
            Map.entry("connections", new ManyConnectionsWorkload()),
            Map.entry("groups", new ManyGroupsWorkload()),
            Map.entry("queue-failover", new QueueFailoverWorkload()),
            Map.entry("timers", PendingTimersWorkload.FILL),
            Map.entry("timers-failover", PendingTimersWorkload.KILL_LEADER),
            Map.entry("timers-return", PendingTimersWorkload.RETURN_LEADER),
            Map.entry("timers-restart", PendingTimersWorkload.KILL_ALL),
            Map.entry("due", RouteFlowWorkload.DUE),
            Map.entry("due-burst", new DueBurstWorkload()),
            Map.entry("route-rate", RouteFlowWorkload.RATE),
            Map.entry("route-latency", RouteFlowWorkload.LATENCY),
            Map.entry("group-failover", CoordinatorFailoverWorkload.OF_GROUP),
            Map.entry("transaction-failover", CoordinatorFailoverWorkload.OF_TRANSACTION));

    private Benchmarks() {}

    /** The arguments are the bootstrap address and the workloads' names. */
    public static void main(String[] arguments) throws Exception {
        List<String> names = Stream.of(arguments).skip(1).toList();
        if (names.isEmpty() || !WORKLOADS.keySet().containsAll(names)) {
            System.err.println("Give a bootstrap address, then any of " + new TreeSet<>(WORKLOADS.keySet()) + ".");
            System.exit(2);
        }
        try (var cluster = new ClusterUnderTest(arguments[0])) {
            for (String name : names) {
                new TreeMap<>(requireNonNull(WORKLOADS.get(name)).run(cluster))
                        .forEach((figure, value) -> System.out.printf(Locale.ROOT, "%s %.3f%n", figure, value));
            }
        }
    }
}
