package io.rookery.cli.reassign;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.healing.plan.RunningBroker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;

/** Shows a plan. For a script it is a plan file, with what each reassignment starts from. */
final class PlanView {
    private static final int MOST_SHOWN = 20;

    private static final class Load {
        int replicas;
        int leaders;
        long bytes;
        long traffic;
        String diskUsed = "-";
    }

    private PlanView() {}

    static void show(Console console, ClusterLayout layout, List<PlannedReassignment> reassignments, boolean inFull) {
        Object file = Json.object(
                "version",
                1,
                "partitions",
                reassignments.stream()
                        .map(reassignment -> Json.object(
                                "topic",
                                reassignment.partition().topic(),
                                "partition",
                                reassignment.partition().partition(),
                                "replicas",
                                reassignment.to(),
                                "from",
                                reassignment.from(),
                                "bytes",
                                reassignment.bytesToCopy()))
                        .toList());
        if (reassignments.isEmpty()) {
            console.show(file, "Nothing needs to be reassigned.");
            return;
        }
        var table = new Table("TOPIC", "PARTITION", "FROM", "TO", "BYTES");
        reassignments.stream()
                .limit(inFull ? reassignments.size() : MOST_SHOWN)
                .forEach(reassignment -> table.add(
                        reassignment.partition().topic(),
                        reassignment.partition().partition(),
                        reassignment.from(),
                        reassignment.to(),
                        new ByteSize(reassignment.bytesToCopy())));
        String summary = "%s, with %s to copy.%s"
                .formatted(
                        Words.count(reassignments.size(), "reassignment"),
                        new ByteSize(reassignments.stream()
                                .mapToLong(PlannedReassignment::bytesToCopy)
                                .sum()),
                        table.size() < reassignments.size()
                                ? " These are the first " + table.size() + "; --dry-run shows all."
                                : "");
        console.show(file, table, brokers(layout, reassignments), summary);
    }

    private static Table brokers(ClusterLayout layout, List<PlannedReassignment> reassignments) {
        List<PlannedReassignment> undone = reassignments.stream()
                .map(reassignment -> new PlannedReassignment(
                        reassignment.partition(), reassignment.to(), reassignment.from(), reassignment.bytes()))
                .toList();
        ClusterLayout end = layout.after(reassignments);
        Map<Integer, Load> before = loads(end.after(undone));
        Map<Integer, Load> after = loads(end);
        SortedSet<Integer> brokers = layout.running();
        brokers.addAll(before.keySet());
        var table = new Table("BROKER", "REPLICAS", "LEADERS", "BYTES", "TRAFFIC", "DISK USED");
        for (int broker : brokers) {
            Load old = before.getOrDefault(broker, new Load());
            Load next = after.getOrDefault(broker, new Load());
            table.add(
                    broker,
                    change(old.replicas, next.replicas),
                    change(old.leaders, next.leaders),
                    change(new ByteSize(old.bytes), new ByteSize(next.bytes)),
                    change(new ByteSize(old.traffic) + "/s", new ByteSize(next.traffic) + "/s"),
                    change(old.diskUsed, next.diskUsed));
        }
        return table;
    }

    private static Map<Integer, Load> loads(ClusterLayout layout) {
        Map<Integer, Load> loads = new HashMap<>();
        for (PartitionPlacement placement : layout.placements()) {
            for (int broker : placement.replicas()) {
                Load load = loads.computeIfAbsent(broker, id -> new Load());
                load.replicas++;
                load.leaders += broker == placement.replicas().get(0) ? 1 : 0;
                load.bytes += placement.bytes();
            }
        }
        layout.trafficByBroker()
                .forEach((broker, bytes) -> loads.computeIfAbsent(broker, id -> new Load()).traffic = bytes);
        for (RunningBroker broker : layout.brokers()) {
            broker.disk()
                    .ifPresent(disk -> loads.computeIfAbsent(broker.id(), id -> new Load()).diskUsed =
                            100 * disk.usedBytes() / disk.totalBytes() + "%");
        }
        return loads;
    }

    private static String change(Object before, Object after) {
        return before.equals(after) ? before.toString() : before + " -> " + after;
    }
}
