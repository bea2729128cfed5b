package io.rookery.queues.leader;

import io.rookery.api.metrics.MetricSink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** The metrics that name their share group. Any thread may use it. */
final class ShareGroupSeries {
    static final int MAX_GROUPS = 500;

    /** One group's values, over its partitions on this broker. */
    static final class Values {
        final LongAdder deadLettersWaiting = new LongAdder();
        final LongAdder removed = new LongAdder();
        private int partitions;
    }

    // A group stays after its last partition, so that a scrape still sees its count, until another needs its place.
    private final Map<String, Values> named = new LinkedHashMap<>();
    private final Values unnamed = new Values();

    synchronized Values open(String groupId) {
        if (named.size() == MAX_GROUPS && !named.containsKey(groupId)) {
            named.entrySet().stream()
                    .filter(group -> group.getValue().partitions == 0)
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .ifPresent(named::remove);
        }
        Values values = named.size() < MAX_GROUPS && !groupId.isEmpty()
                ? named.computeIfAbsent(groupId, id -> new Values())
                : named.getOrDefault(groupId, unnamed);
        values.partitions++;
        return values;
    }

    synchronized void close(Values values) {
        values.partitions--;
    }

    synchronized void report(MetricSink sink) {
        Map<String, Values> all = new HashMap<>(named);
        all.put("", unnamed);
        Map<Map<String, String>, Long> waiting = new HashMap<>();
        Map<Map<String, String>, Long> removed = new HashMap<>();
        all.forEach((groupId, values) -> {
            waiting.put(Map.of("group", groupId), values.deadLettersWaiting.sum());
            removed.put(Map.of("group", groupId), values.removed.sum());
        });
        sink.labelledGauges("rookery_share_dead_letters_waiting", "Dead letters that are not yet written.", waiting);
        sink.labelledCounters(
                "rookery_share_records_removed",
                "Offsets that left the log before a share group had finished them.",
                removed);
    }
}
