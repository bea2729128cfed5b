package io.rookery.cli.reassign;

import io.rookery.healing.plan.PlannedReassignment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A topic's list of throttled replicas, as {@code partition:broker} entries. */
record ThrottleList(List<String> entries) {
    static ThrottleList parse(String value) {
        return new ThrottleList(Stream.of(value.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList());
    }

    ThrottleList with(List<PlannedReassignment> reassignments, Function<PlannedReassignment, List<Integer>> brokers) {
        if (entries.contains("*")) {
            return this;
        }
        Set<String> more = new LinkedHashSet<>(entries);
        reassignments.forEach(reassignment -> brokers.apply(reassignment)
                .forEach(broker -> more.add(reassignment.partition().partition() + ":" + broker)));
        return new ThrottleList(List.copyOf(more));
    }

    ThrottleList without(ThrottleList others) {
        Set<String> unwanted = Set.copyOf(others.entries);
        return new ThrottleList(
                entries.stream().filter(entry -> !unwanted.contains(entry)).toList());
    }

    String value() {
        return String.join(",", entries);
    }
}
