package io.rookery.healing.scrub;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.log.Log;
import io.rookery.log.manager.LogManager;
import io.rookery.log.repair.CleanedRead;
import io.rookery.log.repair.LogRepair;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FetchIntactRequest;
import io.rookery.protocol.message.FetchIntactResponse;
import io.rookery.protocol.records.RecordBatch;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Gives a damaged replica what this broker has, intact and committed, of a range of offsets. Leaders and followers both do. */
record FetchIntactHandler(LogManager logs, Executor readers)
        implements Handler<FetchIntactRequest, FetchIntactResponse> {
    private static final int MAX_BYTES = 4 << 20;

    Route route() {
        return Route.of(Api.FETCH_INTACT, FetchIntactRequest.class)
                .needsOnCluster(AclOperation.CLUSTER_ACTION, (request, error) -> refusal(error.code()))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<FetchIntactResponse> handle(Caller caller, FetchIntactRequest request) {
        return CompletableFuture.supplyAsync(() -> answer(request), readers);
    }

    private FetchIntactResponse answer(FetchIntactRequest request) {
        LogRepair source = logs.repairOf(new TopicPartition(request.topic(), request.partition()))
                .orElse(null);
        if (source == null) {
            return refusal(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        }
        if (!source.log().topicId().equals(request.topicId())) {
            return refusal(ErrorCode.INCONSISTENT_TOPIC_ID);
        }
        if (request.fromOffset() < 0 || request.toOffset() <= request.fromOffset()) {
            return refusal(ErrorCode.INVALID_REQUEST);
        }
        try {
            return read(source, request);
        } catch (UncheckedIOException failure) {
            return refusal(ErrorCode.KAFKA_STORAGE_ERROR);
        } catch (ApiException refusal) {
            return source.damage().stream()
                    .filter(range -> range.contains(request.fromOffset()))
                    .map(range -> noCopyBelow(range.to()))
                    .findFirst()
                    .orElseGet(() -> refusal(refusal.code()));
        }
    }

    private static FetchIntactResponse read(LogRepair source, FetchIntactRequest request) {
        Log log = source.log();
        long from = request.fromOffset();
        if (from < log.localStartOffset() || from >= log.endOffset()) {
            return noCopyBelow(from < log.localStartOffset() ? log.localStartOffset() : Long.MAX_VALUE);
        }
        boolean cleans = request.cleanBelow() >= 0;
        long limit = Math.min(request.toOffset(), cleans ? log.lastStableOffset() : log.highWatermark());
        if (limit <= from || log.highWatermark() < request.cleanBelow()) {
            return refusal(ErrorCode.OFFSET_NOT_AVAILABLE);
        }
        // Asked before the read and after it, each errs on the safe side if compaction runs meanwhile.
        long cleanedOffset = source.cleanedOffset();
        CleanedRead.Batches batches = cleans
                ? new CleanedRead(source, request.cleanBelow()).read(from, limit, MAX_BYTES)
                : asStored(log, from, limit);
        return FetchIntactResponse.builder()
                .hasCopy(true)
                .nextOffset(batches.nextOffset())
                .leaderEpoch(log.epochAt(batches.nextOffset() - 1))
                .cleanedOffset(cleanedOffset)
                .tombstonesGoneBelow(source.tombstonesGoneBelow())
                .passedDamage(batches.passedDamage())
                .records(new Records.InBuffer(batches.bytes()))
                .build();
    }

    private static CleanedRead.Batches asStored(Log log, long from, long limit) {
        Records records = log.read(from, limit, MAX_BYTES, true).records();
        ByteBuf bytes = Unpooled.buffer(records.sizeInBytes());
        try {
            records.copyTo(bytes);
        } finally {
            records.release();
        }
        List<RecordBatch> batches = RecordBatch.allIn(bytes);
        return new CleanedRead.Batches(
                bytes,
                batches.isEmpty() ? limit : batches.get(batches.size() - 1).lastOffset() + 1,
                false);
    }

    private static FetchIntactResponse noCopyBelow(long offset) {
        return FetchIntactResponse.builder().nextOffset(offset).build();
    }

    private static FetchIntactResponse refusal(ErrorCode code) {
        return FetchIntactResponse.builder().errorCode(code).build();
    }
}
