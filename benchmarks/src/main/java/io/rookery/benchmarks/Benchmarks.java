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
            Map.entry("commits", new Commits()),
            Map.entry("join", new GroupJoin()),
            Map.entry("load", new CoordinatorLoad()),
            Map.entry("compaction", new Compaction()),
            Map.entry("move", new ReassignmentWorkload()),
            Map.entry("transactions", new TransactionWorkload()),
            Map.entry("bulk", new Bulk()),
            Map.entry("acls", new ManyAcls()),
            Map.entry("partitions", ManyPartitions.CREATE),
            Map.entry("partitions-failover", ManyPartitions.KILL_CONTROLLER),
            Map.entry("partitions-in-sync", ManyPartitions.AWAIT_SYNC),
            Map.entry("long-log", LongLog.FILL),
            Map.entry("seeks", LongLog.SEEK),
            Map.entry("old-reads", new OldReads()),
            Map.entry("connections", new ManyConnections()),
            Map.entry("groups", new ManyGroups()),
            Map.entry("group-failover", CoordinatorKill.OF_GROUP),
            Map.entry("transaction-failover", CoordinatorKill.OF_TRANSACTION));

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
