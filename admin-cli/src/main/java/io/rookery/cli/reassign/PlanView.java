package io.rookery.cli.reassign;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.cli.plan.ClusterLayout;
import io.rookery.cli.plan.PartitionPlacement;
import io.rookery.cli.plan.PlannedReassignment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;

/** Shows a plan. For a script it is a plan file, with what each move starts from. */
final class PlanView {
    private static final int MOST_SHOWN = 20;

    private static final class Load {
        int replicas;
        int leaders;
        long bytes;
    }

    private PlanView() {}

    static void show(Console console, ClusterLayout layout, List<PlannedReassignment> moves, boolean inFull) {
        Object file = Json.object(
                "version",
                1,
                "partitions",
                moves.stream()
                        .map(move -> Json.object(
                                "topic",
                                move.partition().topic(),
                                "partition",
                                move.partition().partition(),
                                "replicas",
                                move.to(),
                                "from",
                                move.from(),
                                "bytes",
                                move.bytesToCopy()))
                        .toList());
        if (moves.isEmpty()) {
            console.show(file, "Nothing needs to move.");
            return;
        }
        var table = new Table("TOPIC", "PARTITION", "FROM", "TO", "BYTES");
        moves.stream()
                .limit(inFull ? moves.size() : MOST_SHOWN)
                .forEach(move -> table.add(
                        move.partition().topic(),
                        move.partition().partition(),
                        move.from(),
                        move.to(),
                        new ByteSize(move.bytesToCopy())));
        String summary = "%s, with %s to copy.%s"
                .formatted(
                        Words.count(moves.size(), "move"),
                        new ByteSize(moves.stream()
                                .mapToLong(PlannedReassignment::bytesToCopy)
                                .sum()),
                        table.size() < moves.size()
                                ? " These are the first " + table.size() + "; --dry-run shows all."
                                : "");
        console.show(file, table, brokers(layout, moves), summary);
    }

    private static Table brokers(ClusterLayout layout, List<PlannedReassignment> moves) {
        List<PlannedReassignment> undone = moves.stream()
                .map(move -> new PlannedReassignment(move.partition(), move.to(), move.from(), move.bytes()))
                .toList();
        Map<Integer, Load> before = loads(layout.after(undone));
        Map<Integer, Load> after = loads(layout.after(moves));
        SortedSet<Integer> brokers = layout.running();
        brokers.addAll(before.keySet());
        var table = new Table("BROKER", "REPLICAS", "LEADERS", "BYTES");
        for (int broker : brokers) {
            Load old = before.getOrDefault(broker, new Load());
            Load next = after.getOrDefault(broker, new Load());
            table.add(
                    broker,
                    change(old.replicas, next.replicas),
                    change(old.leaders, next.leaders),
                    change(new ByteSize(old.bytes), new ByteSize(next.bytes)));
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
        return loads;
    }

    private static String change(Object before, Object after) {
        return before.equals(after) ? before.toString() : before + " -> " + after;
    }
}
