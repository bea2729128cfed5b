package io.rookery.broker.produce;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.api.trace.RangeObserver;
import io.rookery.api.write.PartitionOffsets;
import io.rookery.api.write.TopicWriter;
import io.rookery.log.Log;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.AppendedWrite;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Timer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes features' batches to the partitions that this broker leads. */
public final class LocalTopicWriter implements TopicWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LocalTopicWriter.class);
    private static final int TIMEOUT_MILLIS = 20_000;

    private final BrokerContext context;
    private final Replicas replicas;
    private final Map<Integer, RangeObserver> observers = new ConcurrentHashMap<>();
    // For each partition with batches that are not yet in the log, the end of the last one's turn.
    private final Map<TopicPartition, CompletableFuture<Void>> lastTurns = new ConcurrentHashMap<>();

    public LocalTopicWriter(BrokerContext context, Replicas replicas) {
        this.context = context;
        this.replicas = replicas;
    }

    @Override
    public CompletionStage<Long> append(Uuid topicId, int partition, ByteBuf batch) {
        Replica replica;
        try {
            replica = replicaOf(topicId, partition);
            requireAllowed(replica.id(), batch);
        } catch (ApiException refused) {
            return CompletableFuture.failedFuture(refused);
        }
        var stored = new CompletableFuture<Long>();
        Timer timeout = context.scheduler()
                .after(
                        TIMEOUT_MILLIS,
                        () -> context.scheduler()
                                .workers()
                                .execute(() -> settle(replica, stored, ErrorCode.REQUEST_TIMED_OUT, -1)));
        stored.whenComplete((offset, failure) -> {
            timeout.cancel();
            if (failure instanceof ApiException refused) {
                trafficOf(replica).failed(Api.PRODUCE, refused.code());
            }
        });
        appendInTurn(replica, Unpooled.copiedBuffer(batch), stored);
        return stored;
    }

    @Override
    public CompletionStage<PartitionOffsets> offsets(Uuid topicId, int partition) {
        try {
            Replica replica = replicaOf(topicId, partition);
            int epoch = replica.requireLeader(LeaderAndEpoch.NO_EPOCH).epoch();
            if (!replica.isHighWatermarkCurrent()) {
                throw new ApiException(
                        ErrorCode.OFFSET_NOT_AVAILABLE, "The new leader does not yet know how much is committed.");
            }
            // Read from the lowest to the highest, so that they are in order even while they rise.
            Log log = replica.log();
            var offsets = new PartitionOffsets(
                    log.startOffset(), log.lastStableOffset(), log.highWatermark(), log.endOffset(), epoch);
            replica.requireLeader(epoch);
            return CompletableFuture.completedFuture(offsets);
        } catch (ApiException refused) {
            return CompletableFuture.failedFuture(refused);
        }
    }

    /** An append that may take long goes to a pool, and only its own partition's later batches wait for it. */
    private void appendInTurn(Replica replica, ByteBuf batch, CompletableFuture<Long> stored) {
        var turn = new CompletableFuture<Void>();
        Runnable task = () -> {
            try {
                appendNow(replica, batch, stored);
            } finally {
                lastTurns.remove(replica.id(), turn);
                turn.complete(null);
            }
        };
        Executor pool = context.scheduler().diskWorkers();
        boolean quick = isQuick(replica, batch);
        CompletableFuture<Void> earlier = lastTurns.put(replica.id(), turn);
        if (earlier != null) {
            earlier.thenRunAsync(task, pool);
        } else if (quick) {
            task.run();
        } else {
            pool.execute(task);
        }
    }

    private void appendNow(Replica replica, ByteBuf batch, CompletableFuture<Long> stored) {
        if (stored.isDone()) {
            return;
        }
        try {
            AppendedWrite write = replica.append(batch, true, LeaderAndEpoch.NO_EPOCH, ProducerRequirements.CLIENT);
            // The trace's notes are nobody's traffic, and must not make more notes.
            if (!InternalTopics.contains(replica.id().topic())) {
                TopicTraffic traffic = trafficOf(replica);
                traffic.add(TopicTraffic.Flow.BYTES_IN, batch.readableBytes());
                traffic.add(
                        TopicTraffic.Flow.RECORDS_IN, RecordBatch.first(batch).count());
                // Which feature wrote a batch shows in its records' headers, so all of them share a note.
                observers
                        .computeIfAbsent(
                                replica.id().partition(),
                                number -> context.observers().ofBroker())
                        .stored(
                                replica.log().topicId(),
                                replica.id().partition(),
                                write.baseOffset(),
                                write.endOffset(),
                                replica.term().epoch(),
                                RecordBatch.NO_PRODUCER_ID);
            }
            write.outcome().thenAccept(error -> settle(replica, stored, error, write.baseOffset()));
        } catch (ApiException refused) {
            stored.completeExceptionally(refused);
        } catch (RuntimeException fault) {
            LOG.error("A feature's write to {} failed", replica.id(), fault);
            settle(replica, stored, ErrorCode.UNKNOWN_SERVER_ERROR, -1);
        }
    }

    private Replica replicaOf(Uuid topicId, int partition) {
        Replica replica =
                replicas.get(new TopicPartition(context.metadata().snapshot().requireName(topicId), partition));
        Uuid stored = replica.log().topicId();
        if (!stored.isZero() && !stored.equals(topicId)) {
            throw new ApiException(
                    ErrorCode.UNKNOWN_TOPIC_ID,
                    "The log of " + replica.id() + " belongs to another topic of that name.");
        }
        return replica;
    }

    private TopicTraffic trafficOf(Replica replica) {
        return context.counters().traffic().of(replica.id().topic());
    }

    private static boolean isQuick(Replica replica, ByteBuf batch) {
        try {
            if (replica.appendsQuickly(batch)) {
                return true;
            }
            replica.onAppendQueued(batch);
            return false;
        } catch (ApiException refused) {
            return true;
        }
    }

    private static void requireAllowed(TopicPartition id, ByteBuf records) {
        if (InternalTopics.hasCoordinator(id.topic())) {
            throw new ApiException(
                    ErrorCode.INVALID_TOPIC_EXCEPTION, "Only its coordinator writes to " + id.topic() + ".");
        }
        var batch = RecordBatch.first(records);
        if (records.readableBytes() < RecordBatch.HEADER_BYTES || batch.magic() != RecordBatch.MAGIC) {
            throw new ApiException(ErrorCode.INVALID_RECORD, "A write needs one whole batch of format 2.");
        }
        // No coordinator would know of the transaction, so no marker would end it.
        if (batch.isTransactional() || batch.isControl()) {
            throw new ApiException(ErrorCode.INVALID_RECORD, "A feature's batch cannot be part of a transaction.");
        }
    }

    private static void settle(Replica replica, CompletableFuture<Long> stored, ErrorCode error, long baseOffset) {
        if (error == ErrorCode.NONE) {
            stored.complete(baseOffset);
        } else {
            stored.completeExceptionally(
                    new ApiException(error, "A write to " + replica.id() + " was not replicated: " + error + "."));
        }
    }
}
