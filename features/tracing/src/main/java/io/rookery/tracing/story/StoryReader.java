package io.rookery.tracing.story;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.TopicState;
import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.replica.Replica;
import io.rookery.tracing.evidence.EvidenceReader;
import io.rookery.tracing.evidence.PartitionEvidence;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.query.QueryContext;
import io.rookery.tracing.verdict.PartitionVerdicts;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gathers the facts about one record, on its leader. Its steps run one after another on the clients' readers. */
final class StoryReader {
    private final QueryContext context;
    private final TopicState topic;
    private final Replica replica;
    private final int leaderEpoch;
    private final long offset;
    private final Predicate<String> groups;
    private final Supplier<CompletionStage<?>> pace;
    private Optional<TracedRecord> record = Optional.empty();
    private Optional<StoryFacts.Ending> marker = Optional.empty();

    StoryReader(
            QueryContext context,
            TopicState topic,
            Replica replica,
            long offset,
            Predicate<String> groups,
            Supplier<CompletionStage<?>> pace) {
        this.context = context;
        this.topic = topic;
        this.replica = replica;
        this.offset = offset;
        this.groups = groups;
        this.pace = pace;
        leaderEpoch = replica.term().epoch();
    }

    CompletionStage<StoryFacts> read() {
        Log log = replica.log();
        long end = log.highWatermark();
        if (offset < 0 || offset >= end) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "Partition %d has no offset %d. Its next record will have offset %d."
                            .formatted(replica.id().partition(), offset, end));
        }
        var span = new OffsetSpan(offset, offset < log.startOffset() ? offset : end);
        return context.walker()
                .walk(replica, leaderEpoch, span, false, pace, this::look)
                .thenCompose(reached -> context.counter().countNow(replica))
                .thenCompose(counted -> weigh(record.map(found ->
                                Math.min(found.timestamp(), context.nowMillis()) - QueryContext.LOOK_BACK_MILLIS)
                        .orElse(0L)));
    }

    /** Returns whether the marker of the record's transaction is still to be found. */
    private boolean look(ReplicaRead read) {
        if (read.fromOffset() == offset) {
            if (read.batches().stream()
                    .anyMatch(each -> each.batch().isControl() && each.batch().baseOffset() == offset)) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "Offset %d holds the marker of a transaction, and no record.".formatted(offset));
            }
            new ReplicaRead(read.batches().stream().limit(1).toList(), offset, read.nextOffset(), false, 0)
                    .forEachRecord(found -> {
                        if (found.offset() == offset) {
                            record = Optional.of(TracedRecord.of(found, replica));
                        }
                    });
        }
        if (record.filter(TracedRecord::isTransactional).isEmpty()) {
            return false;
        }
        long producerId = record.get().producerId();
        marker = read.batches().stream()
                .map(ReadBatch::batch)
                .filter(batch -> batch.isControl() && batch.producerId() == producerId)
                .flatMap(batch -> ending(batch).stream())
                .findFirst();
        return marker.isEmpty();
    }

    private static Optional<StoryFacts.Ending> ending(RecordBatch batch) {
        return Marker.in(batch)
                .map(found -> new StoryFacts.Ending(found.commits(), batch.baseOffset(), batch.maxTimestamp()));
    }

    private CompletionStage<StoryFacts> weigh(long sinceMillis) {
        int partition = replica.id().partition();
        long startOffset = replica.log().startOffset();
        return new EvidenceReader(context.sources(), topic, List.of(partition), offset, pace)
                .readSince(Math.max(0, sinceMillis))
                .thenCompose(all -> {
                    PartitionEvidence evidence = requireNonNull(all.get(partition));
                    long now = context.nowMillis();
                    var verdicts = new PartitionVerdicts(evidence, startOffset, 0, now, groups);
                    var facts =
                            new StoryFacts(replica.id(), offset, startOffset, now, record, marker, evidence, verdicts);
                    // Its timestamp may be later than its storing.
                    boolean isTooLate =
                            facts.count().isEmpty() && facts.writers().isEmpty() && evidence.horizonMillis() > 0;
                    return sinceMillis > 0 && (isTooLate || verdicts.needsEarlierNotes())
                            ? weigh(0)
                            : completedFuture(facts);
                });
    }
}
