package io.rookery.console.scan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.scan.ScanRequest.From;
import io.rookery.console.survey.OffsetRange;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.MetadataResponse;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One step of a scan: at most one round of fetches, in the partitions that are furthest behind. Its stages run one
 * after another, on the client's lane and on the thread for scans.
 */
public final class ScanStep {
    static final int MAX_PARTITIONS = 500;
    static final int MAX_RECORDS = 500;

    private static final int MAX_CONDITION_LENGTH = 4096;
    private static final int BROWSING_BYTES = 256 << 10;
    private static final int LEAST_PARTITION_BYTES = 64 << 10;
    private static final int FIRST_SEARCH_WINDOW = 256;
    // What a live list starts with, so that it is not blank on a quiet topic.
    private static final int LIVE_BACKLOG = 20;
    // In a live scan, for a partition whose end has not been learned yet.
    private static final long NOT_BEGUN = Long.MAX_VALUE;

    /**
     * What the page gets.
     *
     * @param cursor null when nothing is left
     * @param horizon no record of a later step has a lower rank
     * @param passed the offsets that this step has dealt with
     * @param skipped those of them that a live scan has not read, to keep up
     * @param undecided the offsets that are left out, because a transaction before them is open; told in the first step
     * @param problems why some partitions are left out, in part or in whole
     */
    public record Result(
            List<ShownRecord> records,
            @Nullable String cursor,
            long horizon,
            long passed,
            long left,
            long skipped,
            long undecided,
            List<Problem> problems,
            int pauseMillis) {}

    /** One reason, for any number of partitions. */
    public record Problem(String reason, Set<Integer> partitions) {}

    private final VisitorClient client;
    private final Executor scans;
    private final ScanRequest asked;
    private final MetadataResponse.Topic topic;
    private final SortedMap<Integer, ScanSpan> spans;
    private final Map<String, Set<Integer>> problems = new LinkedHashMap<>();
    private long skipped;
    private long undecided;

    private ScanStep(VisitorClient client, Executor scans, ScanRequest asked, MetadataResponse.Topic topic) {
        this.client = client;
        this.scans = scans;
        this.asked = asked;
        this.topic = topic;
        spans = asked.cursor().isEmpty() ? new TreeMap<>() : ScanCursor.read(topic.topicId(), asked.cursor());
    }

    public static CompletionStage<Result> take(VisitorClient client, Executor scans, ScanRequest asked) {
        if (asked.at() < 0 || asked.wanted() < 1) {
            throw ConsoleException.invalid(
                    "An offset or a time cannot be negative, and at least one record must be wanted.");
        }
        if (asked.key().length() + asked.header().length() + asked.text().length() > MAX_CONDITION_LENGTH) {
            throw ConsoleException.invalid("Search for at most " + MAX_CONDITION_LENGTH + " characters.");
        }
        return client.topic(asked.topic()).thenCompose(topic -> {
            var step = new ScanStep(client, scans, asked, topic);
            return step.findSpans().thenCompose(found -> step.read());
        });
    }

    private CompletionStage<Void> findSpans() {
        if (!asked.cursor().isEmpty() && !isLive()) {
            return completedFuture(null);
        }
        List<TopicPartition> partitions = topic.partitions().stream()
                .map(MetadataResponse.Partition::partitionIndex)
                .filter(index -> asked.partition() < 0 || index == asked.partition())
                .map(this::idOf)
                .toList();
        if (partitions.isEmpty()) {
            throw ConsoleException.invalid("There is no partition %d. Choose one from 0 to %d."
                    .formatted(asked.partition(), topic.partitions().size() - 1));
        }
        return OffsetRanges.stable(partitions, client)
                .thenCompose(ranges -> startsIn(ranges).thenCompose(starts -> {
                    for (TopicPartition id : partitions) {
                        place(id.partition(), ranges.get(id), starts.get(id), partitions.size());
                    }
                    return asked.cursor().isEmpty() ? countUndecided(ranges) : completedFuture(null);
                }));
    }

    private CompletionStage<Map<TopicPartition, Long>> startsIn(Map<TopicPartition, OffsetRange> ranges) {
        if (asked.from() == From.TIME) {
            return OffsetRanges.firstAt(asked.at(), ranges, client);
        }
        Map<TopicPartition, Long> starts = new HashMap<>();
        ranges.forEach((id, range) ->
                starts.put(id, Math.max(range.start(), asked.from() == From.OFFSET ? asked.at() : 0)));
        return completedFuture(starts);
    }

    private void place(int partition, @Nullable OffsetRange range, @Nullable Long start, int partitions) {
        if (range == null || start == null) {
            report(partition, "There is no leader that answers.");
            if (isLive()) {
                spans.putIfAbsent(partition, new ScanSpan(partition, NOT_BEGUN, 0, 1, ScanSpan.UNREAD));
            }
            return;
        }
        int window = asked.isSearch() ? FIRST_SEARCH_WINDOW : quotaAmong(partitions);
        ScanSpan earlier = spans.get(partition);
        long low = start;
        if (isLive() && earlier != null && earlier.low() != NOT_BEGUN) {
            // It is above the end only after an unclean election, and the records from there on are new.
            low = Math.max(start, Math.min(earlier.low(), range.end()));
        } else if (isLive() && (earlier != null || asked.cursor().isEmpty())) {
            low = Math.max(start, range.end() - LIVE_BACKLOG / partitions);
        }
        spans.put(
                partition,
                new ScanSpan(partition, low, range.end(), window, earlier == null ? ScanSpan.UNREAD : earlier.rank()));
    }

    private CompletionStage<Void> countUndecided(Map<TopicPartition, OffsetRange> stable) {
        // The stable ends are asked for last, so that what has merely been written meanwhile does not count.
        return OffsetRanges.ends(stable.keySet(), false, client)
                .thenCompose(ends -> OffsetRanges.ends(stable.keySet(), true, client)
                        .thenAccept(decided -> decided.forEach(
                                (id, end) -> undecided += Math.max(0, ends.getOrDefault(id, end) - end))));
    }

    private CompletionStage<Result> read() {
        long before = left();
        List<ScanSpan> due = spans.values().stream()
                .filter(span -> span.size() > 0 && span.rank() < asked.bound())
                .sorted(Comparator.comparingLong(ScanSpan::rank))
                .limit(MAX_PARTITIONS)
                .toList();
        int quota = quotaAmong(due.size());
        int share = Math.max(LEAST_PARTITION_BYTES, RecordFetch.MAX_BYTES / Math.max(1, due.size()));
        int partitionBytes = asked.isSearch() ? share : Math.min(share, BROWSING_BYTES);
        List<ScanSpan> chosen = due.stream().map(span -> keepUp(span, quota)).toList();
        Map<Integer, Long> offsets = new LinkedHashMap<>();
        chosen.forEach(span -> offsets.put(span.partition(), span.fetchOffset(asked.goesBack())));
        var reader = new SpanReader(asked.matcher(), quota, partitionBytes, this::report);
        return RecordFetch.of(client, topic, offsets, partitionBytes)
                .thenCompose(fetch -> CompletableFuture.runAsync(
                                () -> chosen.forEach(span -> advance(span, fetch.resultOf(span.partition()), reader)),
                                scans)
                        .thenComposeAsync(advanced -> dropRemoved(chosen, fetch), client.lane())
                        .thenApply(done -> result(reader.found(), before, fetch.throttleMillis())));
    }

    // Nobody can read more than a screenful at a time, so a live list shows the latest rather than falling behind.
    private ScanSpan keepUp(ScanSpan span, int quota) {
        if (!isLive() || asked.isSearch() || span.size() <= quota) {
            return span;
        }
        skipped += span.size() - quota;
        ScanSpan latest = span.between(span.high() - quota, span.high());
        spans.put(span.partition(), latest);
        return latest;
    }

    private void advance(ScanSpan span, RecordFetch.Result result, SpanReader reader) {
        String problem = result.problem();
        if (problem == null) {
            List<FetchedBatch> batches = result.batches();
            if (batches.isEmpty() && result.hadRoom()) {
                giveUp(span, "The leader sent no records. They may be under repair, or the leader is new.");
            } else {
                spans.put(
                        span.partition(),
                        asked.goesBack() ? reader.backwards(span, batches) : reader.forwards(span, batches));
            }
        } else if (result.error() != ErrorCode.OFFSET_OUT_OF_RANGE) {
            giveUp(span, problem);
        }
    }

    /** Retention goes on while a scan does. */
    private CompletionStage<Void> dropRemoved(List<ScanSpan> chosen, RecordFetch fetch) {
        List<ScanSpan> outside = chosen.stream()
                .filter(span -> fetch.resultOf(span.partition()).error() == ErrorCode.OFFSET_OUT_OF_RANGE)
                .toList();
        return OffsetRanges.stable(
                        outside.stream().map(span -> idOf(span.partition())).toList(), client)
                .thenAccept(ranges -> {
                    for (ScanSpan span : outside) {
                        OffsetRange range = ranges.get(idOf(span.partition()));
                        if (range == null || span.within(range).equals(span)) {
                            giveUp(span, "The leader does not have the offsets that were asked for.");
                        } else {
                            spans.put(span.partition(), span.within(range));
                        }
                    }
                });
    }

    /** A live scan tries again in its next step. */
    private void giveUp(ScanSpan span, String reason) {
        report(span.partition(), reason);
        spans.put(span.partition(), span.between(span.low(), span.low()));
    }

    private Result result(List<ShownRecord> records, long before, int pauseMillis) {
        if (!isLive()) {
            spans.values().removeIf(span -> span.size() == 0);
        }
        return new Result(
                records,
                spans.isEmpty() ? null : ScanCursor.write(topic.topicId(), spans.values()),
                spans.values().stream().mapToLong(ScanSpan::rank).min().orElse(-ScanSpan.UNREAD),
                before - left(),
                left(),
                skipped,
                undecided,
                problems.entrySet().stream()
                        .map(problem -> new Problem(problem.getKey(), problem.getValue()))
                        .toList(),
                pauseMillis);
    }

    private void report(int partition, String reason) {
        problems.computeIfAbsent(reason, any -> new TreeSet<>()).add(partition);
    }

    private int quotaAmong(int partitions) {
        return Math.max(1, Math.min(asked.wanted(), MAX_RECORDS / Math.max(1, partitions)));
    }

    private long left() {
        return spans.values().stream().mapToLong(ScanSpan::size).sum();
    }

    private boolean isLive() {
        return asked.from() == From.LIVE;
    }

    private TopicPartition idOf(int partition) {
        return new TopicPartition(asked.topic(), partition);
    }
}
