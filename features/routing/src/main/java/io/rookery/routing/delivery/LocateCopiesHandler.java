package io.rookery.routing.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Route;
import io.rookery.log.Log;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.LocateCopiesRequest;
import io.rookery.protocol.message.LocateCopiesResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.replica.Replica;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Tells a route how far its producer has come in a partition: from the producer's state, or else from the log. */
public record LocateCopiesHandler(BrokerContext context, ReplicaManager replicas) {
    private static final int PAGE_BYTES = 4 << 20;

    public Route route() {
        return Route.of(Api.LOCATE_COPIES, LocateCopiesRequest.class)
                .needsOnCluster(AclOperation.CLUSTER_ACTION, (request, error) -> refusal(error))
                .notAudited()
                .handledBy((caller, request) -> completedFuture(request)
                        .thenComposeAsync(this::locate, context.scheduler().brokerReaders())
                        .exceptionally(failure -> refusal(ApiErrors.of(failure))));
    }

    private CompletionStage<LocateCopiesResponse> locate(LocateCopiesRequest request) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        var id = new TopicPartition(cluster.requireName(request.topicId()), request.partitionIndex());
        Replica replica = replicas.replicas().get(id);
        Log log = replica.log();
        if (!log.topicId().equals(request.topicId()) || InternalTopics.contains(id.topic())) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_ID, id + " is not that route's target.");
        }
        int epoch = replica.requireLeader(LeaderAndEpoch.NO_EPOCH).epoch();
        if (request.fence()
                && producerIn(log, request)
                        .filter(LocateCopiesHandler::isFenced)
                        .isEmpty()) {
            fence(replica, epoch, request.producerId());
        }
        Optional<ProducerSummary> producer = producerIn(log, request);
        long endOffset = log.endOffset();
        long fromOffset = Math.min(endOffset, Math.max(request.fromOffset(), log.startOffset()));
        LocateCopiesResponse.Builder answer = LocateCopiesResponse.builder()
                .leaderEpoch(epoch)
                .startOffset(log.startOffset())
                .endOffset(endOffset)
                .fenced(producer.filter(LocateCopiesHandler::isFenced).isPresent());
        // The answer stands in for an acknowledgement, which would have waited for a sole copy to reach the disk.
        if (cluster.partition(id).filter(known -> known.isr().size() == 1).isPresent()) {
            log.flush();
        }
        if (producer.isPresent() && producer.get().lastSequence() >= 0) {
            boolean isCommitted = producer.get().lastOffset() < log.highWatermark();
            replica.requireLeader(epoch);
            if (isCommitted) {
                return completedFuture(answer.lastSequence(producer.get().lastSequence())
                        .nextOffset(endOffset)
                        .build());
            }
            return completedFuture(answer.lastSequence(-1)
                    .nextOffset(Math.min(fromOffset, log.highWatermark()))
                    .build());
        }
        return replicas.reader()
                .read(
                        replica,
                        epoch,
                        fromOffset,
                        ReadOptions.uncommitted(PAGE_BYTES).withExpired())
                .thenApply(read -> answer.lastSequence(lastSequenceIn(read, request.producerId()))
                        .nextOffset(read.nextOffset())
                        .build());
    }

    // As a transaction coordinator fences a producer: with a marker of a higher epoch, which no consumer is handed.
    private void fence(Replica replica, int epoch, long producerId) {
        ByteBuf marker = new Marker(producerId, CopyLocator.FENCING_EPOCH, 0, false)
                .toBatch(context.environment().clock().wallMillis());
        try {
            replica.append(marker, true, epoch, ProducerRequirements.marker(false));
        } finally {
            marker.release();
        }
    }

    private static Optional<ProducerSummary> producerIn(Log log, LocateCopiesRequest request) {
        return log.producers().stream()
                .filter(producer -> producer.id() == request.producerId())
                .findAny();
    }

    private static boolean isFenced(ProducerSummary producer) {
        return producer.epoch() >= CopyLocator.FENCING_EPOCH;
    }

    private static int lastSequenceIn(ReplicaRead read, long producerId) {
        return read.batches().stream()
                .map(ReadBatch::batch)
                .filter(batch -> batch.producerId() == producerId)
                .mapToInt(RecordBatch::lastSequence)
                .max()
                .orElse(-1);
    }

    private static LocateCopiesResponse refusal(ApiError error) {
        return LocateCopiesResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }
}
