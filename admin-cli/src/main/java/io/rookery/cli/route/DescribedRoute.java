package io.rookery.cli.route;

import io.rookery.cli.console.Words;
import io.rookery.protocol.message.DescribeRoutesResponse.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * A route, and what the leaders of its source say of it.
 *
 * @param progress by partition; one whose leader did not answer is missing
 */
public record DescribedRoute(ConfiguredRoute route, List<Integer> partitions, Map<Integer, Progress> progress) {
    /** Empty unless it is known for every partition, since a part would pass for the whole. */
    Optional<Long> total(ToLongFunction<Progress> count) {
        return partitions.stream().allMatch(this::isKnown) ? Optional.of(sum(partitions, count)) : Optional.empty();
    }

    Optional<Instant> nextDue() {
        return progress.values().stream()
                .map(Progress::nextDueMs)
                .filter(millis -> millis >= 0)
                .min(Long::compare)
                .map(Instant::ofEpochMilli);
    }

    /** A sentence for each cause, with the partitions that it holds up. */
    List<String> troubles() {
        Map<String, List<Integer>> byCause = new LinkedHashMap<>();
        for (int partition : partitions) {
            Progress known = progress.get(partition);
            String cause = known == null
                    ? "No leader runs the route. 'rookery health' shows the brokers that are down."
                    : known.trouble();
            if (!cause.isEmpty()) {
                byCause.computeIfAbsent(cause, unused -> new ArrayList<>()).add(partition);
            }
        }
        return byCause.entrySet().stream()
                .map(each -> "%s%s: %s".formatted(nameOf(each.getValue()), since(each.getValue()), each.getKey()))
                .toList();
    }

    /**
     * What the route would lose, by the broker's own rule.
     *
     * @param limits by partition, the offset below which the records go
     */
    Optional<String> loss(Map<Integer, Long> limits) {
        List<Integer> concerned = partitions.stream()
                .filter(partition -> limits.getOrDefault(partition, 0L) > route.startOffset(partition))
                .toList();
        List<Integer> unknown =
                concerned.stream().filter(partition -> !isKnown(partition)).toList();
        List<Integer> owing = concerned.stream()
                .filter(partition ->
                        owedOffset(partition) >= 0 && owedOffset(partition) < limits.getOrDefault(partition, 0L))
                .toList();
        List<String> sentences = new ArrayList<>();
        if (!owing.isEmpty()) {
            sentences.add("Route '%s' has yet to copy records of %s to '%s'. It would lose up to %s and %s."
                    .formatted(
                            route.name(),
                            nameOf(owing),
                            route.target(),
                            Words.count(sum(owing, Progress::waitingRecords), "waiting record"),
                            Words.count(sum(owing, Progress::unreadOffsets), "unread offset")));
        }
        if (!unknown.isEmpty()) {
            sentences.add("What route '%s' would lose in %s is not known, as no leader has said."
                    .formatted(route.name(), nameOf(unknown)));
        }
        return sentences.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", sentences));
    }

    private boolean isKnown(int partition) {
        return owedOffset(partition) >= 0;
    }

    private long owedOffset(int partition) {
        return Optional.ofNullable(progress.get(partition))
                .map(Progress::owedOffset)
                .orElse(-1L);
    }

    private long sum(Collection<Integer> some, ToLongFunction<Progress> count) {
        return some.stream()
                .flatMap(partition -> Optional.ofNullable(progress.get(partition)).stream())
                .mapToLong(count)
                .sum();
    }

    private String since(List<Integer> some) {
        return some.stream()
                .flatMap(partition -> Optional.ofNullable(progress.get(partition)).stream())
                .map(Progress::troubleMs)
                .max(Long::compare)
                .map(millis -> ", for " + Words.clock(millis / 1000))
                .orElse("");
    }

    private static String nameOf(List<Integer> partitions) {
        return (partitions.size() == 1 ? "partition " : "partitions ") + Words.some(partitions);
    }
}
