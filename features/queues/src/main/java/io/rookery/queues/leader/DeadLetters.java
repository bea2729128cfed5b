package io.rookery.queues.leader;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.queues.state.ParkedLetters;
import io.rookery.queues.state.RecordRange;
import io.rookery.queues.state.RecordState;
import io.rookery.replication.read.ReplicaRead;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/** Makes one batch of dead letters. Each has the time of its making, or its topic's retention might remove it at once. */
public final class DeadLetters {
    public static final String TOPIC_HEADER = "__dlq.errors.topic";
    public static final String PARTITION_HEADER = "__dlq.errors.partition";
    public static final String OFFSET_HEADER = "__dlq.errors.offset";
    public static final String GROUP_HEADER = "__dlq.errors.group";
    public static final String DELIVERY_COUNT_HEADER = "__dlq.errors.delivery.count";
    public static final String MESSAGE_HEADER = "__dlq.errors.message";
    /** Not one of Kafka's. It tells the topic from a later one of the same name. */
    public static final String TOPIC_ID_HEADER = "__dlq.errors.topic.id";

    /** Not one of Kafka's. It tells the record from one that has taken its offset after a truncation. */
    public static final String LEADER_EPOCH_HEADER = "__dlq.errors.leader.epoch";

    private static final int MAX_CONTENT_BYTES = 256 << 10;

    /** Where the records come from, and whether their keys and values are copied. */
    record Origin(
            String groupId, TopicPartition partition, Uuid topicId, boolean copiesRecords, LongToIntFunction epochAt) {}

    /** A batch with the dead letters of the first so many of the owed records. */
    record Batch(ByteBuf bytes, int count) {}

    private final Origin origin;
    private final List<RecordRange> owed;
    private final ParkedLetters parked;
    private final long wallMillis;
    private final BatchBuilder batch;
    private int count;
    private long contentBytes;

    private DeadLetters(Origin origin, List<RecordRange> owed, ParkedLetters parked, Codec codec, long wallMillis) {
        this.origin = origin;
        this.owed = owed;
        this.parked = parked;
        this.wallMillis = wallMillis;
        batch = new BatchBuilder(Compression.of(codec));
    }

    /**
     * @param owed ascending, one offset each
     * @param read covers at least the first of them
     * @throws ApiException if the first of them cannot be read
     */
    static Batch of(Origin origin, List<RecordRange> owed, ReplicaRead read, ParkedLetters parked, long wallMillis) {
        Codec codec = parked.find(owed.get(0).first()).map(DeadLetters::codecOf).orElseGet(() -> codecOf(read));
        var letters = new DeadLetters(origin, owed, parked, codec, wallMillis);
        try {
            read.forEachRecord(record -> {
                letters.addMissingBelow(record.offset());
                if (letters.nextOffset() == record.offset()) {
                    letters.add(record);
                }
            });
            letters.addMissingBelow(read.nextOffset());
        } catch (ApiException unreadable) {
            if (letters.count == 0) {
                throw unreadable;
            }
        }
        return new Batch(letters.batch.build(), letters.count);
    }

    /** The entries of {@link ParkedLetters} for those of the offsets that the read has. */
    static Map<Long, Bytes> toPark(Set<Long> offsets, ReplicaRead read, boolean copiesRecords) {
        Map<Long, Bytes> entries = new TreeMap<>();
        // Records may be far larger than the read that has them compressed.
        var room = new AtomicLong(ParkedLetters.MAX_BYTES);
        read.forEachRecord(record -> {
            if (offsets.contains(record.offset()) && room.get() >= 0) {
                var copy = new BatchBuilder(Compression.of(codecOf(read)));
                copy.add(
                        record.timestamp(),
                        copiesRecords ? record.key() : null,
                        copiesRecords ? record.value() : null,
                        RecordHeader.allOf(record));
                Bytes entry = ParkedLetters.entryOf(copy.build());
                room.addAndGet(-ParkedLetters.weightOf(entry));
                entries.put(record.offset(), entry);
            }
        });
        return entries;
    }

    /** A record that needed compression to fit its own topic needs it here too. */
    private static Codec codecOf(ReplicaRead read) {
        return read.batches().isEmpty()
                ? Codec.NONE
                : codecOf(read.batches().get(0).batch());
    }

    private static Codec codecOf(RecordBatch batch) {
        return Codec.of(batch.codecId()).orElse(Codec.NONE);
    }

    private long nextOffset() {
        return count < owed.size() && contentBytes < MAX_CONTENT_BYTES
                ? owed.get(count).first()
                : Long.MAX_VALUE;
    }

    private void addMissingBelow(long offset) {
        while (nextOffset() < offset) {
            parked.find(nextOffset()).ifPresentOrElse(this::addParked, () -> add(null));
        }
    }

    private void addParked(RecordBatch copy) {
        try (var record = RecordCursor.open(copy)) {
            add(record.next() ? record : null);
        }
    }

    private void add(@Nullable RecordCursor record) {
        RecordRange dead = owed.get(count++);
        List<RecordHeader> headers = new ArrayList<>(record == null ? List.of() : RecordHeader.allOf(record));
        String cause = dead.state() == RecordState.REJECTED
                ? "A member rejected the record."
                : "The record reached the delivery limit.";
        headers.add(RecordHeader.of(TOPIC_HEADER, origin.partition().topic()));
        headers.add(RecordHeader.of(
                PARTITION_HEADER, String.valueOf(origin.partition().partition())));
        headers.add(RecordHeader.of(OFFSET_HEADER, String.valueOf(dead.first())));
        headers.add(RecordHeader.of(GROUP_HEADER, origin.groupId()));
        headers.add(RecordHeader.of(DELIVERY_COUNT_HEADER, String.valueOf(dead.deliveries())));
        headers.add(RecordHeader.of(MESSAGE_HEADER, record == null ? cause + " It has left its topic since." : cause));
        headers.add(RecordHeader.of(TOPIC_ID_HEADER, origin.topicId().toString()));
        headers.add(RecordHeader.of(
                LEADER_EPOCH_HEADER, String.valueOf(origin.epochAt().applyAsInt(dead.first()))));
        ByteBuf key = record != null && origin.copiesRecords() ? record.key() : null;
        ByteBuf value = record != null && origin.copiesRecords() ? record.value() : null;
        batch.add(wallMillis, key, value, headers);
        contentBytes += sizeOf(key) + sizeOf(value);
        headers.forEach(header -> contentBytes += sizeOf(header.name()) + sizeOf(header.value()));
    }

    private static int sizeOf(@Nullable ByteBuf field) {
        return field == null ? 0 : field.readableBytes();
    }
}
