package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;
import java.util.Map;

/** All that is measured. The sections that the README draws on come first. */
public final class Sections {
    private static final List<Kind> EVERY_KIND = List.of(Kind.values());
    private static final List<Kind> ROOKERY = List.of(Kind.ROOKERY);

    public static final List<Section> ALL = List.of(
            new Section("start", EVERY_KIND, Map.of(), List.of(new StartMeasurement())),
            new Section(
                    "speed",
                    EVERY_KIND,
                    // Deleting at once frees pages of the cache. A virtual machine's first touch of a page is slow.
                    Map.of("log.segment.delete.delay.ms", "0"),
                    List.of(
                            SmallRequestsWorkload.UNSYNCED,
                            new LatencyWorkload(),
                            new BulkWorkload(),
                            new CompressedWorkload(),
                            SmallRequestsWorkload.SYNCED,
                            new TransactionWorkload())),
            new Section("failover", EVERY_KIND, FailoverWorkload.SETTINGS, List.of(FailoverWorkload.values())),
            new Section("wide", ROOKERY, Map.of(), List.of(WideClusterWorkload.values())),
            new Section(
                    "queues",
                    List.of(Kind.ROOKERY, Kind.KAFKA_4_4),
                    Map.of(),
                    List.of(QueueWorkload.IN_BATCHES, QueueWorkload.ONE_AT_A_TIME, new QueueFailoverWorkload())),
            new Section("partitions", EVERY_KIND, Map.of(), List.of(ManyPartitionsWorkload.values())),
            new Section("overhead", ROOKERY, Map.of(), List.of(new SideBySide())),
            new Section(
                    "routes",
                    ROOKERY,
                    Map.of(),
                    List.of(
                            RouteFlowWorkload.LATENCY,
                            RouteFlowWorkload.DUE,
                            RouteFlowWorkload.RATE,
                            new RouteFailoverWorkload())),
            new Section("tiering", ROOKERY, Map.of(), List.of(new TieringMeasurement())));

    private Sections() {}
}
