package io.rookery.cli.stray;

import io.rookery.cli.console.CommandException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How stray logs become a topic.
 *
 * @param copies at most one for each partition on each broker
 * @param replicas for each partition from 0 on, the broker with the best copy first
 * @param empty the partitions of which there is no copy
 */
record RestorePlan(List<Stray> copies, List<List<Integer>> replicas, List<Integer> empty) {
    /**
     * Every partition gets as many replicas as the one with the most copies. Each stray's broker must be among the
     * brokers.
     */
    static RestorePlan of(List<Stray> strays, List<Integer> brokers) {
        NavigableMap<Integer, List<Stray>> byPartition = strays.stream()
                .filter(stray -> !stray.isDamaged())
                .collect(Collectors.groupingBy(
                        stray -> stray.log().partition(),
                        TreeMap::new,
                        Collectors.collectingAndThen(Collectors.toList(), RestorePlan::usable)));
        if (byPartition.isEmpty()) {
            throw new CommandException(
                    "These logs start with a batch that cannot be read, so no broker can serve them. Copy their files to get at the records.");
        }
        int factor = byPartition.values().stream().mapToInt(List::size).max().orElseThrow();
        List<List<Integer>> replicas = new ArrayList<>();
        List<Integer> empty = new ArrayList<>();
        for (int partition = 0; partition <= byPartition.lastKey(); partition++) {
            List<Stray> copies = byPartition.getOrDefault(partition, List.of());
            List<Integer> others = new ArrayList<>(brokers);
            Collections.rotate(others, -partition);
            replicas.add(Stream.concat(copies.stream().map(copy -> copy.broker().id()), others.stream())
                    .distinct()
                    .limit(factor)
                    .toList());
            if (copies.isEmpty()) {
                empty.add(partition);
            }
        }
        return new RestorePlan(
                byPartition.values().stream().flatMap(List::stream).toList(), replicas, empty);
    }

    // A cut-off end could outdo a whole log, and would then stand for the partition without its beginning.
    private static List<Stray> usable(List<Stray> ofPartition) {
        boolean anyIsWhole = ofPartition.stream().anyMatch(Stray::isWhole);
        Map<Integer, Stray> byBroker = new LinkedHashMap<>();
        ofPartition.stream()
                .filter(stray -> stray.isWhole() == anyIsWhole)
                .sorted(Stray.BY_PROGRESS.reversed())
                .forEach(stray -> byBroker.putIfAbsent(stray.broker().id(), stray));
        return List.copyOf(byBroker.values());
    }
}
