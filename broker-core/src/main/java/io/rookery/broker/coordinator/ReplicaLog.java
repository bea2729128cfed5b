package io.rookery.broker.coordinator;

import io.netty.buffer.ByteBuf;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.log.Log;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Marker;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A partition as a coordinator sees it: whichever replica of it this broker has at the moment. */
record ReplicaLog(TopicPartition id, Replicas replicas, Scheduler scheduler, Clock clock, int timeoutMillis)
        implements PartitionLog {
    @Override
    public CompletionStage<?> append(ByteBuf batch, int leaderEpoch) {
        return append(batch, leaderEpoch, ProducerRequirements.COORDINATOR);
    }

    @Override
    public CompletionStage<?> appendMarker(Marker marker, boolean raisesEpoch, int leaderEpoch) {
        return append(marker.toBatch(clock.wallMillis()), leaderEpoch, ProducerRequirements.marker(raisesEpoch));
    }

    private CompletionStage<?> append(ByteBuf batch, int leaderEpoch, ProducerRequirements admission) {
        var replicated = new CompletableFuture<Void>();
        if (isQuick(batch)) {
            append(batch, leaderEpoch, admission, replicated);
        } else {
            replicas.find(id).ifPresent(replica -> replica.onAppendQueued(batch));
            scheduler.diskWorkers().execute(() -> append(batch, leaderEpoch, admission, replicated));
        }
        return replicated;
    }

    @Override
    public long startOffset() {
        return replicas.get(id).log().startOffset();
    }

    @Override
    public long endOffset() {
        return replicas.get(id).log().endOffset();
    }

    @Override
    public Records read(long offset, int maxBytes) {
        Log log = replicas.get(id).log();
        return log.read(offset, log.endOffset(), maxBytes, true).records();
    }

    private boolean isQuick(ByteBuf batch) {
        try {
            return replicas.get(id).appendsQuickly(batch);
        } catch (ApiException refused) {
            return true;
        }
    }

    /** The time-out starts only once the batch is in the log, so the next batch cannot overtake it. */
    private void append(
            ByteBuf batch, int leaderEpoch, ProducerRequirements admission, CompletableFuture<Void> replicated) {
        CompletableFuture<ErrorCode> outcome;
        try {
            outcome =
                    replicas.get(id).append(batch, true, leaderEpoch, admission).outcome();
        } catch (RuntimeException failure) {
            replicated.completeExceptionally(failure);
            return;
        } finally {
            batch.release();
        }
        Timer timeout = outcome.isDone()
                ? Timer.NONE
                : scheduler.after(timeoutMillis, () -> settle(replicated, ErrorCode.REQUEST_TIMED_OUT));
        outcome.thenAccept(error -> {
            timeout.cancel();
            settle(replicated, error);
        });
    }

    private void settle(CompletableFuture<Void> replicated, ErrorCode error) {
        if (error == ErrorCode.NONE) {
            replicated.complete(null);
        } else {
            replicated.completeExceptionally(new ApiException(error, "A write to " + id + " was not replicated."));
        }
    }
}
