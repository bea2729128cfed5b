package io.rookery.cli.reassign;

import io.rookery.healing.plan.PlannedReassignment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * A topic's list of throttled replicas, as {@code partition:broker} entries. Those that this command adds have a
 * leading zero. Brokers read the same numbers, and any later run can tell them from an operator's.
 */
record ThrottleList(List<String> entries) {
    static final String MARK = "0";

    static ThrottleList parse(String value) {
        return new ThrottleList(Stream.of(value.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList());
    }

    /** Whether an entry, or a rate, was written by this command. */
    static boolean isMarked(String text) {
        return text.matches(MARK + "\\d.*");
    }

    ThrottleList with(List<PlannedReassignment> reassignments, Function<PlannedReassignment, List<Integer>> brokers) {
        if (entries.contains("*")) {
            return this;
        }
        Set<String> more = new LinkedHashSet<>(entries);
        reassignments.forEach(reassignment -> brokers.apply(reassignment)
                .forEach(broker -> more.add(MARK + reassignment.partition().partition() + ":" + broker)));
        return new ThrottleList(List.copyOf(more));
    }

    ThrottleList withoutOurs(IntPredicate stillReassigning) {
        return new ThrottleList(entries.stream()
                .filter(entry -> !isMarked(entry)
                        || stillReassigning.test(Integer.parseInt(entry.substring(0, entry.indexOf(':')))))
                .toList());
    }

    String value() {
        return String.join(",", entries);
    }
}
