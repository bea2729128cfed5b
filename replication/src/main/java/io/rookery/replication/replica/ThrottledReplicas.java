package io.rookery.replication.replica;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The replicas of a topic that a throttle applies to: "partition:broker" pairs, or "*" for all. */
public record ThrottledReplicas(Set<String> entries) {
    public static ThrottledReplicas of(List<String> entries) {
        return new ThrottledReplicas(
                entries.stream().map(ThrottledReplicas::withoutLeadingZeros).collect(Collectors.toUnmodifiableSet()));
    }

    public boolean contains(int partition, int brokerId) {
        return !entries.isEmpty() && (entries.contains("*") || entries.contains(partition + ":" + brokerId));
    }

    private static String withoutLeadingZeros(String entry) {
        return entry.replaceAll("\\b0+(?=\\d)", "");
    }
}
