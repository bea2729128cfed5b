package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MessageWriter;

/** What a record is about. The version that starts a key tells its kind. */
public interface RecordKey {
    String groupId();

    void write(MessageWriter out);

    /** Reads a value of the kind that belongs to this key. */
    RecordValue readValue(ByteBuf value);

    /** A group's position in a partition. */
    record Offset(String groupId, String topic, int partition) implements RecordKey {
        public static final short FIRST_VERSION = 0;
        public static final short VERSION = 1;

        @Override
        public void write(MessageWriter out) {
            out.int16(VERSION);
            out.string(groupId);
            out.string(topic);
            out.int32(partition);
        }

        @Override
        public CommittedOffset readValue(ByteBuf value) {
            return CommittedOffset.read(value);
        }
    }

    /** A classic group with all its members. */
    record GroupMetadata(String groupId) implements RecordKey {
        public static final short VERSION = 2;

        @Override
        public void write(MessageWriter out) {
            out.int16(VERSION);
            out.string(groupId);
        }

        @Override
        public ClassicSnapshot readValue(ByteBuf value) {
            return ClassicSnapshot.read(value);
        }
    }

    /** A KIP-848 group without its members. The version lies far above Kafka's, which therefore skips the record. */
    record ConsumerGroupMetadata(String groupId) implements RecordKey {
        public static final short VERSION = 21_000;

        @Override
        public void write(MessageWriter out) {
            out.int16(VERSION);
            out.string(groupId);
        }

        @Override
        public GroupEpoch readValue(ByteBuf value) {
            return GroupEpoch.read(value);
        }
    }

    /** One member of a KIP-848 group. */
    record ConsumerGroupMember(String groupId, String memberId) implements RecordKey {
        public static final short VERSION = 21_001;

        @Override
        public void write(MessageWriter out) {
            out.int16(VERSION);
            out.string(groupId);
            out.string(memberId);
        }

        @Override
        public ConsumerMember readValue(ByteBuf value) {
            return ConsumerMember.read(value);
        }
    }
}
