package io.rookery.routing.delivery;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Compression;
import io.rookery.routing.cursor.StepPlan;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Writes the copies of one producer to one target. */
final class CopyWriter {
    // Below the default max.message.bytes.
    private static final int MAX_BATCH_BYTES = 1_000_000;
    private static final Set<ErrorCode> REFUSALS = Set.of(
            ErrorCode.MESSAGE_TOO_LARGE,
            ErrorCode.RECORD_LIST_TOO_LARGE,
            ErrorCode.INVALID_RECORD,
            ErrorCode.INVALID_TIMESTAMP);

    private final DeliveryContext context;
    private final RouteLedger ledger;
    private final SourceHeaders headers;
    private final Executor executor;
    private int maxBatchBytes = MAX_BATCH_BYTES;

    CopyWriter(DeliveryContext context, RouteLedger ledger, TopicPartition source, Executor executor) {
        this.context = context;
        this.ledger = ledger;
        this.executor = executor;
        headers = new SourceHeaders(source);
    }

    /**
     * Sends one batch at a time, since a partition takes any sequence number from a producer that it does not know.
     *
     * @return the offset after the last copy
     */
    CompletionStage<Long> write(StepPlan plan, int partition, int sequence, List<SourceRecord> records) {
        var written = new CompletableFuture<Long>();
        new Write(plan, partition, written).send(sequence, records);
        return written;
    }

    private final class Write {
        private final StepPlan plan;
        private final int partition;
        private final CompletableFuture<Long> written;

        Write(StepPlan plan, int partition, CompletableFuture<Long> written) {
            this.plan = plan;
            this.partition = partition;
            this.written = written;
        }

        void send(int sequence, List<SourceRecord> records) {
            try {
                ledger.requireRecentlyConfirmed();
                List<SourceRecord> batch = firstBatchOf(records);
                context.writer()
                        .append(plan.targetId(), partition, encode(sequence, batch))
                        .whenCompleteAsync(
                                (offset, failure) -> {
                                    if (failure != null) {
                                        onFailure(sequence, records, batch, Stages.cause(failure));
                                        return;
                                    }
                                    context.counts().copied().addAndGet(batch.size());
                                    if (batch.size() == records.size()) {
                                        written.complete(offset + batch.size());
                                    } else {
                                        send(sequence + batch.size(), records.subList(batch.size(), records.size()));
                                    }
                                },
                                executor);
            } catch (RuntimeException failure) {
                written.completeExceptionally(failure);
            }
        }

        private void onFailure(int sequence, List<SourceRecord> records, List<SourceRecord> batch, Throwable failure) {
            var target = new TopicPartition(plan.target(), partition);
            if (!(failure instanceof ApiException refusal)) {
                written.completeExceptionally(failure);
            } else if (!REFUSALS.contains(refusal.code())) {
                written.completeExceptionally(new ApiException(
                        refusal.code(),
                        "%s takes no records (%s): %s".formatted(target, refusal.code(), refusal.getMessage())));
            } else if (batch.size() == 1) {
                written.completeExceptionally(
                        new RefusedCopyException(target, batch.get(0).offset(), refusal));
            } else {
                // Halving finds the target's size limit, or else the very record that it refuses.
                maxBatchBytes = Math.min(
                        maxBatchBytes,
                        batch.stream().mapToInt(CopyWriter.this::sizeOf).sum() / 2);
                send(sequence, records);
            }
        }

        private ByteBuf encode(int sequence, List<SourceRecord> records) {
            var batch = new BatchBuilder(Compression.of(records.get(0).codec()))
                    .producer(plan.producerId(), CopyLocator.WRITING_EPOCH, sequence);
            long nowMillis = context.clock().wallMillis();
            records.forEach(record -> record.addCopyTo(batch, nowMillis, headers));
            return batch.build();
        }
    }

    private List<SourceRecord> firstBatchOf(List<SourceRecord> records) {
        long bytes = sizeOf(records.get(0));
        int count = 1;
        while (count < records.size() && bytes + sizeOf(records.get(count)) <= maxBatchBytes) {
            bytes += sizeOf(records.get(count++));
        }
        return records.subList(0, count);
    }

    private int sizeOf(SourceRecord record) {
        return record.content().length + headers.maxBytes();
    }
}
