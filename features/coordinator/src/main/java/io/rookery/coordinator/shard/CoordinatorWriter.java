package io.rookery.coordinator.shard;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.coordinator.CoordinatorRecord;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.Marker;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Stages;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to one partition. One batch is on its way at a time, and what arrives meanwhile shares the next. So a busy
 * partition pays for one append and one round of replication per many commits, and outcomes come in log order.
 * Everything here, the callbacks included, runs in the partition's mailbox.
 */
public final class CoordinatorWriter {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorWriter.class);
    // Far below any topic's size limit, so a batch that is refused as too large holds one write, the guilty one.
    private static final int MAX_SHARED_BYTES = 64 * 1024;
    // Every key repeats its group's id, so a small request can stand for more records than the heap holds.
    private static final int MAX_WRITE_BYTES = 16 * 1024 * 1024;
    private static final int TYPICAL_RECORD_BYTES = 128;
    private static final int NO_VALUE = -1;

    /**
     * The records are keys and values in turn, each after its length. Those of a transaction have a batch to
     * themselves, and so has a marker.
     */
    private record Write(
            ByteBuf records,
            ProducerIdAndEpoch producer,
            @Nullable Ending ending,
            Consumer<ErrorCode> then) {
        boolean shares() {
            return ending == null && producer.equals(ProducerIdAndEpoch.NONE);
        }
    }

    private record Ending(Marker marker, boolean raisesEpoch) {}

    private final PartitionLog log;
    private final Compression compression;
    private final Clock clock;
    private final Executor mailbox;
    private final Queue<Write> queued = new ArrayDeque<>();
    private final Queue<Write> inFlight = new ArrayDeque<>();
    private @Nullable BiConsumer<Throwable, Runnable> repeater;
    private int leaderEpoch;
    private boolean busy;
    private boolean awaitsEpoch;
    private boolean closed;

    public CoordinatorWriter(
            PartitionLog log, int leaderEpoch, Compression compression, Clock clock, Executor mailbox) {
        this.log = log;
        this.leaderEpoch = leaderEpoch;
        this.compression = compression;
        this.clock = clock;
        this.mailbox = mailbox;
    }

    public int leaderEpoch() {
        return leaderEpoch;
    }

    /**
     * From now on a batch that fails stays at the head, and the only outcomes are NONE and those of {@link #close}.
     *
     * @param later gets the failure, and the task that appends the batch again. It must drop the task after the close
     */
    public void repeatFailedBatches(BiConsumer<Throwable, Runnable> later) {
        repeater = later;
    }

    public void continueIn(int nextLeaderEpoch) {
        leaderEpoch = nextLeaderEpoch;
        if (awaitsEpoch) {
            awaitsEpoch = false;
            send();
        }
    }

    /**
     * Writes all of the records or none. The outcome is NONE, NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE,
     * REQUEST_TIMED_OUT, MESSAGE_TOO_LARGE or UNKNOWN_SERVER_ERROR.
     */
    public void write(List<? extends CoordinatorRecord> records, Consumer<ErrorCode> then) {
        write(records, ProducerIdAndEpoch.NONE, then);
    }

    /** As a part of the producer's transaction. The outcome may also be INVALID_PRODUCER_EPOCH or INVALID_TXN_STATE. */
    public void write(
            List<? extends CoordinatorRecord> records, ProducerIdAndEpoch producer, Consumer<ErrorCode> then) {
        ByteBuf encoded;
        try {
            encoded = encode(records);
        } catch (IllegalArgumentException tooLong) {
            then.accept(ErrorCode.MESSAGE_TOO_LARGE);
            return;
        }
        enqueue(new Write(encoded, producer, null, then));
    }

    /** The outcome may also be INVALID_PRODUCER_EPOCH or TRANSACTION_COORDINATOR_FENCED. */
    public void write(Marker marker, boolean raisesEpoch, Consumer<ErrorCode> then) {
        enqueue(new Write(Unpooled.EMPTY_BUFFER, ProducerIdAndEpoch.NONE, new Ending(marker, raisesEpoch), then));
    }

    /** Runs the task once every earlier write has had its outcome, unless the writer closes first. */
    public void afterPending(Runnable task) {
        write(List.of(), outcome -> {
            if (!closed) {
                task.run();
            }
        });
    }

    /** Fails every write that has no outcome yet. */
    public void close() {
        closed = true;
        inFlight.addAll(queued);
        queued.clear();
        settle(ErrorCode.NOT_COORDINATOR);
    }

    private void enqueue(Write write) {
        if (closed) {
            write.then().accept(ErrorCode.NOT_COORDINATOR);
            return;
        }
        queued.add(write);
        if (!busy) {
            flush();
        }
    }

    private void flush() {
        int bytes = 0;
        while (!queued.isEmpty() && (inFlight.isEmpty() || fits(queued.element(), bytes))) {
            Write write = queued.remove();
            inFlight.add(write);
            bytes += write.records().readableBytes();
        }
        busy = true;
        send();
    }

    private boolean fits(Write next, int bytesSoFar) {
        return inFlight.element().shares()
                && next.shares()
                && bytesSoFar + next.records().readableBytes() <= MAX_SHARED_BYTES;
    }

    private void send() {
        int sentIn = leaderEpoch;
        CompletionStage<?> replicated;
        try {
            Ending ending = inFlight.element().ending();
            replicated =
                    ending == null ? appendRecords() : log.appendMarker(ending.marker(), ending.raisesEpoch(), sentIn);
        } catch (RuntimeException failure) {
            replicated = CompletableFuture.failedFuture(failure);
        }
        replicated.whenComplete((done, failure) -> mailbox.execute(() -> onAnswer(sentIn, failure)));
    }

    private CompletionStage<?> appendRecords() {
        var batch = new BatchBuilder(compression);
        ProducerIdAndEpoch producer = inFlight.element().producer();
        if (!producer.equals(ProducerIdAndEpoch.NONE)) {
            batch.producer(producer.id(), producer.epoch(), 0).transactional();
        }
        long nowMillis = clock.wallMillis();
        boolean empty = true;
        for (Write write : inFlight) {
            ByteBuf records = write.records().readerIndex(0);
            while (records.isReadable()) {
                batch.add(nowMillis, nextField(records), nextField(records));
                empty = false;
            }
        }
        return empty ? CompletableFuture.completedFuture(0) : log.append(batch.build(), leaderEpoch);
    }

    /** A fenced batch is not in the log, and news of the epoch is on its way: this broker may well lead in it too. */
    private void onAnswer(int sentIn, @Nullable Throwable failure) {
        boolean fenced = failure != null
                && Stages.cause(failure) instanceof ApiException refusal
                && refusal.code() == ErrorCode.FENCED_LEADER_EPOCH;
        if (failure != null && !fenced && !closed && repeater != null) {
            repeater.accept(failure, this::send);
        } else if (!fenced || closed) {
            settle(outcomeOf(failure));
        } else if (sentIn == leaderEpoch) {
            awaitsEpoch = true;
        } else {
            send();
        }
    }

    private void settle(ErrorCode outcome) {
        try {
            while (!inFlight.isEmpty()) {
                inFlight.remove().then().accept(outcome);
            }
        } finally {
            if (inFlight.isEmpty()) {
                busy = false;
                if (!queued.isEmpty()) {
                    flush();
                }
            } else {
                // A callback threw, and the other writes must still get their outcome.
                mailbox.execute(() -> settle(outcome));
            }
        }
    }

    private static ErrorCode outcomeOf(@Nullable Throwable failure) {
        if (failure == null) {
            return ErrorCode.NONE;
        }
        if (!(Stages.cause(failure) instanceof ApiException refusal)) {
            LOG.error("A write to a coordinator's topic failed", failure);
            return ErrorCode.UNKNOWN_SERVER_ERROR;
        }
        return switch (refusal.code()) {
            case NOT_LEADER_OR_FOLLOWER, FENCED_LEADER_EPOCH, UNKNOWN_LEADER_EPOCH, KAFKA_STORAGE_ERROR ->
                ErrorCode.NOT_COORDINATOR;
            case MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE -> ErrorCode.MESSAGE_TOO_LARGE;
            case REQUEST_TIMED_OUT, INVALID_PRODUCER_EPOCH, INVALID_TXN_STATE, TRANSACTION_COORDINATOR_FENCED ->
                refusal.code();
            default -> ErrorCode.COORDINATOR_NOT_AVAILABLE;
        };
    }

    private static ByteBuf encode(List<? extends CoordinatorRecord> records) {
        ByteBuf encoded =
                Unpooled.buffer((int) Math.min((long) records.size() * TYPICAL_RECORD_BYTES, MAX_SHARED_BYTES));
        var keys = new MessageWriter(encoded, 0, false, Records::copyTo);
        for (CoordinatorRecord record : records) {
            int keyStart = encoded.writeInt(0).writerIndex();
            record.writeKey(keys);
            encoded.setInt(keyStart - Integer.BYTES, encoded.writerIndex() - keyStart);
            int valueStart = encoded.writeInt(NO_VALUE).writerIndex();
            record.writeValue(encoded);
            if (encoded.writerIndex() > valueStart) {
                encoded.setInt(valueStart - Integer.BYTES, encoded.writerIndex() - valueStart);
            }
            if (encoded.writerIndex() > MAX_WRITE_BYTES) {
                throw new IllegalArgumentException("A write is over the limit of " + MAX_WRITE_BYTES + " bytes");
            }
        }
        return encoded;
    }

    private static @Nullable ByteBuf nextField(ByteBuf encoded) {
        int length = encoded.readInt();
        return length == NO_VALUE ? null : encoded.readSlice(length);
    }
}
