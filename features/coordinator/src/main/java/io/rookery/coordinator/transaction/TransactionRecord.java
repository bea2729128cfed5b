package io.rookery.coordinator.transaction;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.CoordinatorRecord;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.coordinator.format.VersionedValue;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One record of the transaction topic; without a state it deletes its id. What Kafka 3.9 has no field for goes in
 * tagged fields of version 1, which it reads and skips.
 */
record TransactionRecord(String transactionalId, @Nullable TransactionState state) implements CoordinatorRecord {
    private static final short KEY_VERSION = 0;
    private static final int WITH_TAGS = 1;
    private static final VersionedValue FRAME = new VersionedValue("a transaction", WITH_TAGS, WITH_TAGS);
    // Kafka 4's tag, and one far above any of Kafka's.
    private static final int TRANSACTION_VERSION_TAG = 2;
    private static final int PREVIOUS_PRODUCER_TAG = 21_000;
    private static final short EPOCH_PER_TRANSACTION = 2;

    /** Empty for a kind of record that is unknown here. */
    static Optional<String> readKey(ByteBuf key) {
        return MessageReader.read(
                key, 0, false, in -> in.int16() == KEY_VERSION ? Optional.of(in.string()) : Optional.empty());
    }

    static TransactionState readValue(ByteBuf value) {
        return FRAME.read(value, TransactionRecord::readFields);
    }

    @Override
    public void writeKey(MessageWriter out) {
        out.int16(KEY_VERSION);
        out.string(transactionalId);
    }

    @Override
    public void writeValue(ByteBuf target) {
        if (state != null) {
            writeFields(state, target);
        }
    }

    private static void writeFields(TransactionState state, ByteBuf target) {
        boolean hasPrevious = !state.previous().equals(ProducerIdAndEpoch.NONE);
        int tags = (state.epochPerTransaction() ? 1 : 0) + (hasPrevious ? 1 : 0);
        MessageWriter out = FRAME.start(target, tags == 0 ? 0 : WITH_TAGS);
        writeProducer(out, state.producer());
        out.int32(state.timeoutMillis());
        out.int8(state.status().code());
        out.nullableArray(
                state.status() == TransactionStatus.EMPTY
                        ? null
                        : Grouping.byTopic(state.partitions(), TopicPartition::topic, Map::entry),
                (each, topic) -> {
                    each.string(topic.getKey());
                    each.array(topic.getValue(), (indexes, partition) -> indexes.int32(partition.partition()));
                    each.taggedFieldCount(0);
                });
        out.int64(state.updatedMillis());
        out.int64(state.startedMillis());
        out.taggedFieldCount(tags);
        if (state.epochPerTransaction()) {
            out.taggedField(TRANSACTION_VERSION_TAG, field -> field.int16(EPOCH_PER_TRANSACTION));
        }
        if (hasPrevious) {
            out.taggedField(PREVIOUS_PRODUCER_TAG, field -> writeProducer(field, state.previous()));
        }
    }

    private static void writeProducer(MessageWriter out, ProducerIdAndEpoch producer) {
        out.int64(producer.id());
        out.int16(producer.epoch());
    }

    private static TransactionState readFields(MessageReader in) {
        var producer = new ProducerIdAndEpoch(in.int64(), in.int16());
        int timeoutMillis = in.int32();
        TransactionStatus status = TransactionStatus.of(in.int8());
        NavigableSet<TopicPartition> partitions = new TreeSet<>();
        List<List<TopicPartition>> topics = in.nullableArray(TransactionRecord::readTopic);
        if (topics != null) {
            topics.forEach(partitions::addAll);
        }
        long updatedMillis = in.int64();
        long startedMillis = in.int64();
        ProducerIdAndEpoch previous = ProducerIdAndEpoch.NONE;
        boolean epochPerTransaction = false;
        for (int left = in.taggedFieldCount(); left > 0; left--) {
            int tag = in.tag();
            MessageReader field = in.taggedField();
            if (tag == TRANSACTION_VERSION_TAG) {
                epochPerTransaction = field.int16() >= EPOCH_PER_TRANSACTION;
            } else if (tag == PREVIOUS_PRODUCER_TAG) {
                previous = new ProducerIdAndEpoch(field.int64(), field.int16());
            }
        }
        return new TransactionState(
                producer,
                previous,
                timeoutMillis,
                status,
                partitions,
                updatedMillis,
                startedMillis,
                epochPerTransaction);
    }

    private static List<TopicPartition> readTopic(MessageReader in) {
        String topic = in.string();
        List<TopicPartition> partitions = in.array(indexes -> new TopicPartition(topic, indexes.int32()));
        in.skipTaggedFields();
        return partitions;
    }
}
