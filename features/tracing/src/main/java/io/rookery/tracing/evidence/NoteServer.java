package io.rookery.tracing.evidence;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.trace.GroupPositions;
import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CollectTraceNotesRequest;
import io.rookery.protocol.message.CollectTraceNotesResponse;
import io.rookery.protocol.message.ReadTraceNotesRequest;
import io.rookery.protocol.message.ReadTraceNotesResponse;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Stages;
import io.rookery.tracing.count.LogWalker;
import io.rookery.tracing.gather.NoteCollector;
import io.rookery.tracing.note.CoverageNote;
import io.rookery.tracing.note.NoteFormat;
import io.rookery.tracing.note.NoteKey;
import io.rookery.tracing.note.OffsetSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Answers another broker's questions, or this one's, about notes in memory and in the partitions that it leads. */
public record NoteServer(
        BrokerContext context, Replicas replicas, LogWalker walker, NoteCollector collector, GroupPositions positions) {
    static final int FLUSH_PATIENCE_MILLIS = 3000;
    private static final int READS_PER_STEP = 32;
    private static final int MAX_ANSWER_BYTES = 4 << 20;

    /** The positions are taken first, so that the notes have every move that led to them. */
    public CompletionStage<CollectTraceNotesResponse> collect(CollectTraceNotesRequest request) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        String topic = cluster.topicNames().get(request.topicId());
        if (topic == null || request.partitions().isEmpty()) {
            return completedFuture(CollectTraceNotesResponse.builder()
                    .errorCode(ErrorCode.UNKNOWN_TOPIC_ID)
                    .build());
        }
        List<Integer> led = cluster.topic(InternalTopics.OFFSETS).stream()
                .flatMap(offsets -> offsets.partitions().entrySet().stream())
                .filter(partition -> partition.getValue().term().leader() == context.brokerId())
                .map(Map.Entry::getKey)
                .toList();
        var key = NoteKey.of(request.topicId(), request.partitions().get(0));
        return CompletableFuture.supplyAsync(
                        () -> led.stream()
                                .map(partition -> positions.in(partition, topic, request.partitions()))
                                .toList(),
                        context.scheduler().workers())
                .thenCompose(Stages::all)
                .thenCompose(found -> coverage(key, request.flush())
                        .thenApply(coverage ->
                                answer(found.stream().flatMap(Optional::stream).toList(), coverage)));
    }

    private CompletionStage<List<CoverageNote>> coverage(NoteKey key, boolean flushes) {
        return flushes ? collector.flushFor(key, FLUSH_PATIENCE_MILLIS) : completedFuture(List.of());
    }

    private CollectTraceNotesResponse answer(List<GroupPositions.Found> found, List<CoverageNote> coverage) {
        return new CollectTraceNotesResponse(
                ErrorCode.NONE,
                collector.hasTopic(),
                NoteFormat.writeCoverage(coverage),
                found.size(),
                found.stream()
                        .flatMap(part -> part.offsets().stream())
                        .map(each -> new CollectTraceNotesResponse.Position(
                                each.group(), each.partition(), each.offset(), each.commitMillis()))
                        .toList(),
                found.stream().flatMap(part -> part.shareGroups().stream()).toList());
    }

    public CompletionStage<ReadTraceNotesResponse> read(ReadTraceNotesRequest request) {
        return CompletableFuture.supplyAsync(() -> readStep(request), walker.readers())
                .thenCompose(step -> step)
                .exceptionally(failure -> ReadTraceNotesResponse.builder()
                        .errorCode(ApiErrors.of(failure).code())
                        .build());
    }

    static Optional<TopicPartition> partitionOf(NoteKey key, ClusterSnapshot cluster) {
        return cluster.topic(InternalTopics.TRACE)
                .map(topic -> new TopicPartition(
                        topic.name(), key.partitionAmong(topic.partitions().size())));
    }

    private CompletionStage<ReadTraceNotesResponse> readStep(ReadTraceNotesRequest request) {
        var key = NoteKey.of(request.topicId(), request.partitionIndex());
        Replica replica = replicas.get(partitionOf(key, context.metadata().snapshot())
                .orElseThrow(() -> new ApiException(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There are no notes yet.")));
        int epoch = replica.requireLeader(LeaderAndEpoch.NO_EPOCH).epoch();
        if (!replica.isHighWatermarkCurrent()) {
            throw new ApiException(ErrorCode.OFFSET_NOT_AVAILABLE, "The leader is new.");
        }
        Log log = replica.log();
        long end = log.highWatermark();
        Optional<TimestampedOffset> first =
                request.fromOffset() < 0 ? log.firstAtOrAfter(Math.max(0, request.sinceMs())) : Optional.empty();
        long from =
                request.fromOffset() < 0 ? first.map(TimestampedOffset::offset).orElse(end) : request.fromOffset();
        long horizon = from > log.startOffset()
                ? request.sinceMs()
                : from == 0 ? 0 : first.map(TimestampedOffset::timestamp).orElse(collector.wallMillis());
        var step = new Step(key.bytes());
        return walker.walk(replica, epoch, new OffsetSpan(from, end), false, () -> completedFuture(null), step::add)
                .thenApply(next -> new ReadTraceNotesResponse(
                        ErrorCode.NONE, horizon, next < end && next > from ? next : -1, step.notes, step.coverage));
    }

    private static final class Step {
        final List<Bytes> notes = new ArrayList<>();
        final List<Bytes> coverage = new ArrayList<>();
        private final ByteBuf key;
        private int reads;
        private int bytes;

        Step(ByteBuf key) {
            this.key = key;
        }

        boolean add(ReplicaRead read) {
            read.forEachRecord(record -> {
                ByteBuf value = record.value();
                if (value != null && (record.key() == null || key.equals(record.key()))) {
                    (record.key() == null ? coverage : notes).add(Bytes.wrap(ByteBufUtil.getBytes(value)));
                    bytes += value.readableBytes();
                }
            });
            return ++reads < READS_PER_STEP && bytes < MAX_ANSWER_BYTES;
        }
    }
}
