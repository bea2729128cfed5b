package io.rookery.console.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.Unpooled;
import io.rookery.console.queue.QueueSurvey;
import io.rookery.console.survey.OffsetRange;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.queues.leader.DeadLetters;
import io.rookery.queues.redrive.DeadLetter;
import io.rookery.queues.redrive.QueueRedrive;
import io.rookery.tracing.search.LastHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One fetch in one partition of a dead-letter topic, which is read from its start to the end that it had at first. */
public final class DeadLetterStep {
    private static final int MAX_LETTERS = 1000;
    private static final int MAX_TEXT_BYTES = 100;

    /** A dead letter that has not been sent back. */
    public record Pending(
            DeadLetter letter,
            long timestamp,
            @Nullable ShownBytes key,
            @Nullable ShownBytes cause,
            @Nullable Integer attempts) {}

    /**
     * What the page gets.
     *
     * @param cursor null when nothing is left
     * @param unplaced the dead letters that name no partition of the queue
     */
    public record Result(
            String topic,
            String topicId,
            List<Pending> letters,
            int sentBefore,
            int unplaced,
            @Nullable String cursor,
            long left,
            int pauseMillis) {}

    private final String group;
    private final MetadataResponse.Topic topic;
    private final String name;
    private final SortedMap<Integer, ScanSpan> spans = new TreeMap<>();
    private final List<Pending> letters = new ArrayList<>();
    private int sentBefore;
    private int unplaced;
    private long examinedBytes;

    private DeadLetterStep(String group, MetadataResponse.Topic topic) {
        this.group = group;
        this.topic = topic;
        name = requireNonNull(topic.name());
    }

    public static CompletionStage<Result> take(
            VisitorClient client, Executor scans, String group, MetadataResponse.Topic topic, String cursor) {
        var step = new DeadLetterStep(group, topic);
        return step.findSpans(client, cursor).thenCompose(found -> step.read(client, scans));
    }

    private CompletionStage<Void> findSpans(VisitorClient client, String cursor) {
        if (!cursor.isEmpty()) {
            spans.putAll(ScanCursor.read(topic.topicId(), cursor));
            return completedFuture(null);
        }
        List<TopicPartition> partitions = topic.partitions().stream()
                .map(partition -> new TopicPartition(name, partition.partitionIndex()))
                .toList();
        return OffsetRanges.stable(partitions, client).thenAccept(ranges -> {
            for (TopicPartition id : partitions) {
                OffsetRange range = ranges.get(id);
                if (range == null) {
                    throw new ConsoleException(503, "Cannot read " + id + ". It has no leader that answers.");
                }
                spans.put(id.partition(), new ScanSpan(id.partition(), range.start(), range.end(), 1, 0));
            }
        });
    }

    private CompletionStage<Result> read(VisitorClient client, Executor scans) {
        return spans.values().stream()
                .filter(span -> span.size() > 0)
                .findFirst()
                .map(span -> RecordFetch.of(client, topic, Map.of(span.partition(), span.low()), RecordFetch.MAX_BYTES)
                        .thenCompose(fetch -> QueueSurvey.of(client, group)
                                .thenApplyAsync(
                                        queue -> {
                                            advance(
                                                    span,
                                                    fetch.resultOf(span.partition()),
                                                    queue.redrive(group, topic.topicId()));
                                            return result(fetch.throttleMillis());
                                        },
                                        scans)))
                .orElseGet(() -> completedFuture(result(0)));
    }

    // Nothing is passed over, since a redrive would move its mark past what the page was not told of.
    private void advance(ScanSpan span, RecordFetch.Result fetched, QueueRedrive redrive) {
        var id = new TopicPartition(name, span.partition());
        List<FetchedBatch> batches = fetched.batches();
        if (batches.isEmpty()) {
            throw new ConsoleException(
                    503,
                    "Cannot read %s. %s"
                            .formatted(id, requireNonNullElse(fetched.problem(), "The leader sent no records.")));
        }
        long next = span.low();
        for (FetchedBatch batch : batches) {
            if (next >= span.high()
                    || letters.size() >= MAX_LETTERS
                    || examinedBytes >= SpanReader.MAX_EXAMINED_BYTES) {
                break;
            }
            try {
                next = batch.batch().isControl()
                        ? batch.batch().lastOffset() + 1
                        : examine(span, batch.batch(), redrive);
            } catch (ApiException unreadable) {
                throw ConsoleException.of("read " + id, unreadable.code(), unreadable.getMessage());
            }
        }
        spans.put(span.partition(), span.between(next, span.high()));
    }

    /** Returns the offset at which to go on. */
    private long examine(ScanSpan span, RecordBatch batch, QueueRedrive redrive) {
        try (var record = RecordCursor.open(batch)) {
            while (record.next() && record.offset() < span.high()) {
                if (letters.size() >= MAX_LETTERS) {
                    return record.offset();
                }
                examinedBytes += SpanReader.RECORD_OVERHEAD_BYTES + record.sizeInBytes();
                if (record.offset() >= span.low()) {
                    sort(span.partition(), batch, record, redrive);
                }
            }
        }
        return batch.lastOffset() + 1;
    }

    private void sort(int partition, RecordBatch batch, RecordCursor record, QueueRedrive redrive) {
        Map<String, String> last = LastHeaders.of(record);
        DeadLetter.Headers headers = header -> Optional.ofNullable(last.get(header));
        if (!headers.isOf(group)) {
            return;
        }
        Optional<DeadLetter> letter = DeadLetter.of(partition, record.offset(), batch.leaderEpoch(), headers)
                .filter(read -> read.sourceTopicId().length() <= MAX_TEXT_BYTES);
        switch (letter.map(redrive::add).orElse(QueueRedrive.Standing.UNPLACED)) {
            case PENDING ->
                letters.add(new Pending(
                        letter.orElseThrow(),
                        record.timestamp(),
                        ShownBytes.of(record.key(), MAX_TEXT_BYTES),
                        headers.last(DeadLetters.MESSAGE_HEADER)
                                .map(text -> ShownBytes.of(Unpooled.copiedBuffer(text, UTF_8), MAX_TEXT_BYTES))
                                .orElse(null),
                        headers.last(DeadLetters.DELIVERY_COUNT_HEADER)
                                .filter(text -> text.matches("\\d{1,9}"))
                                .map(Integer::valueOf)
                                .orElse(null)));
            case SENT_BEFORE -> sentBefore++;
            case UNPLACED -> unplaced++;
        }
    }

    private Result result(int pauseMillis) {
        spans.values().removeIf(span -> span.size() == 0);
        return new Result(
                name,
                topic.topicId().toString(),
                letters,
                sentBefore,
                unplaced,
                spans.isEmpty() ? null : ScanCursor.write(topic.topicId(), spans.values()),
                spans.values().stream().mapToLong(ScanSpan::size).sum(),
                pauseMillis);
    }
}
