package io.rookery.tracing.gather;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.write.TopicWriter;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.tracing.note.NoteKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Writes notes to their topic, which it creates when the first are due. A partition's batches go one at a time and are
 * tried until they are stored, so a coverage note never precedes a note that it vouches for. It runs on one lane.
 */
final class NoteOutbox {
    private static final int MAX_WAITING_BYTES = 16 << 20;
    private static final int FULL_BATCH_BYTES = 512 << 10;
    private static final int BATCH_OVERHEAD_BYTES = 512;
    private static final int FIRST_PAUSE_MILLIS = 200;
    private static final int LONGEST_PAUSE_MILLIS = 5000;
    private static final int LONGEST_CREATION_PAUSE_MILLIS = 60_000;
    // So that the gap after a kill is short also in a partition to which the broker had nothing else to write.
    private static final long COVERAGE_MILLIS = 60_000;

    /** The notes of one interval. */
    record Flush(Map<NoteKey, List<Bytes>> values, Bytes coverage, boolean coversAllPartitions) {
        long bytes() {
            return BATCH_OVERHEAD_BYTES
                    + values.values().stream()
                            .flatMap(List::stream)
                            .mapToLong(Bytes::size)
                            .sum();
        }
    }

    private static final class PartitionQueue {
        CompletableFuture<Void> tail = completedFuture(null);
        long coveredMillis = -COVERAGE_MILLIS;
    }

    private final BrokerContext context;
    private final CoordinatorTopic topic;
    private final TopicWriter writer;
    private final Supplier<CompletionStage<Boolean>> allBrokersTrace;
    private final Executor lane;
    private final Map<Integer, PartitionQueue> queues = new HashMap<>();
    private CompletableFuture<TopicState> found = new CompletableFuture<>();
    // Ends when the latest flush is in the partitions' queues.
    private CompletableFuture<Void> queued = completedFuture(null);
    private volatile long waitingBytes;
    private boolean isCreating;
    private volatile boolean isClosed;

    NoteOutbox(
            BrokerContext context,
            CoordinatorTopic topic,
            TopicWriter writer,
            Supplier<CompletionStage<Boolean>> allBrokersTrace,
            Executor lane) {
        this.allBrokersTrace = allBrokersTrace;
        this.context = context;
        this.topic = topic;
        this.writer = writer;
        this.lane = lane;
    }

    /** False if too much waits already. The newest goes, since the coverage notes of the older ones are still true. */
    boolean offer(Flush flush) {
        if (isFull()) {
            return false;
        }
        long bytes = flush.bytes();
        addWaiting(bytes);
        queued = queued.thenCompose(earlier -> findTopic()).thenAccept(state -> {
            addWaiting(-bytes);
            state.partitions().keySet().forEach(partition -> enqueue(flush, state, partition));
        });
        return true;
    }

    /** Completes once all that was offered under the key so far is replicated. */
    CompletionStage<Void> written(NoteKey key) {
        return queued.thenCompose(all -> topicNow()
                .map(state -> queueOf(key.partitionAmong(state.partitions().size())).tail)
                .orElseGet(() -> completedFuture(null)));
    }

    CompletionStage<Void> allWritten() {
        return queued.thenCompose(all -> CompletableFuture.allOf(
                queues.values().stream().map(queue -> queue.tail).toArray(CompletableFuture<?>[]::new)));
    }

    boolean isFull() {
        return waitingBytes > MAX_WAITING_BYTES;
    }

    long waitingBytes() {
        return waitingBytes;
    }

    void onMetadataChanged() {
        topicNow().ifPresent(found::complete);
    }

    void close() {
        isClosed = true;
    }

    private Optional<TopicState> topicNow() {
        return context.metadata().snapshot().topic(topic.name());
    }

    private CompletableFuture<TopicState> findTopic() {
        Optional<TopicState> known = topicNow();
        if (known.isPresent()) {
            return completedFuture(known.get());
        }
        if (found.isDone()) {
            found = new CompletableFuture<>();
        }
        if (!isCreating) {
            isCreating = true;
            create(LONGEST_PAUSE_MILLIS);
        }
        return found;
    }

    /** A broker of an earlier release could not take notes for its partitions, and would show them to any reader. */
    private void create(int pauseMillis) {
        onMetadataChanged();
        isCreating = !found.isDone();
        if (isCreating) {
            int next = Math.min(2 * pauseMillis, LONGEST_CREATION_PAUSE_MILLIS);
            allBrokersTrace
                    .get()
                    .thenCompose(all -> all ? topic.create() : completedFuture(null))
                    .whenComplete((error, failure) -> later(pauseMillis, () -> create(next)));
        }
    }

    private void enqueue(Flush flush, TopicState state, int partition) {
        PartitionQueue queue = queueOf(partition);
        long now = context.environment().clock().wallMillis();
        var batch = new BatchBuilder(Compression.of(Codec.NONE));
        int bytes = 0;
        for (var entry : flush.values().entrySet()) {
            if (entry.getKey().partitionAmong(state.partitions().size()) != partition) {
                continue;
            }
            for (Bytes value : entry.getValue()) {
                if (bytes >= FULL_BATCH_BYTES) {
                    enqueue(queue, state.id(), partition, batch);
                    batch = new BatchBuilder(Compression.of(Codec.NONE));
                    bytes = 0;
                }
                batch.add(now, entry.getKey().bytes(), value.asBuffer());
                bytes += value.size();
            }
        }
        if (bytes > 0 || flush.coversAllPartitions() || now - queue.coveredMillis >= COVERAGE_MILLIS) {
            queue.coveredMillis = now;
            enqueue(
                    queue,
                    state.id(),
                    partition,
                    batch.add(now, null, flush.coverage().asBuffer()));
        }
    }

    private void enqueue(PartitionQueue queue, Uuid topicId, int partition, BatchBuilder builder) {
        ByteBuf built = builder.build();
        // On the heap, so that a stop need not release what waits.
        ByteBuf batch = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(built));
        built.release();
        long bytes = BATCH_OVERHEAD_BYTES + (long) batch.readableBytes();
        addWaiting(bytes);
        var stored = new CompletableFuture<Void>();
        queue.tail.thenRunAsync(() -> append(topicId, partition, batch, stored, FIRST_PAUSE_MILLIS), lane);
        queue.tail = stored.thenRun(() -> addWaiting(-bytes));
    }

    private void append(Uuid topicId, int partition, ByteBuf batch, CompletableFuture<Void> stored, int pauseMillis) {
        writer.append(topicId, partition, batch)
                .whenCompleteAsync(
                        (offset, failure) -> {
                            // A topic that was deleted has taken the earlier notes with it.
                            if (failure == null
                                    || topicNow()
                                            .filter(state -> state.id().equals(topicId))
                                            .isEmpty()) {
                                stored.complete(null);
                            } else {
                                int next = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
                                later(pauseMillis, () -> append(topicId, partition, batch, stored, next));
                            }
                        },
                        lane);
    }

    private void later(long millis, Runnable task) {
        if (!isClosed) {
            context.scheduler().after(millis, () -> lane.execute(task));
        }
    }

    private PartitionQueue queueOf(int partition) {
        return queues.computeIfAbsent(partition, number -> new PartitionQueue());
    }

    private synchronized void addWaiting(long bytes) {
        waitingBytes = waitingBytes + bytes;
    }
}
