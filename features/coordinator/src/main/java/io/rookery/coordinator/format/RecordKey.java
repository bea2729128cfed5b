package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import java.util.Optional;

/** What a record is about. The version that starts a key tells its kind. */
public sealed interface RecordKey {
    String groupId();

    void write(MessageWriter out);

    /** Reads a value of the kind that belongs to this key. */
    RecordValue readValue(ByteBuf value);

    /** Empty for a kind that is unknown here, which some other broker may have written. */
    static Optional<RecordKey> read(ByteBuf key) {
        return MessageReader.read(key, 0, false, in -> switch (in.int16()) {
            case Offset.FIRST_VERSION, Offset.VERSION -> Optional.of(new Offset(in.string(), in.string(), in.int32()));
            case ClassicGroup.VERSION -> Optional.of(new ClassicGroup(in.string()));
            case ConsumerGroup.VERSION -> Optional.of(new ConsumerGroup(in.string()));
            case Member.VERSION -> Optional.of(new Member(in.string(), in.string()));
            default -> Optional.empty();
        });
    }

    /** A group's position in a partition. */
    record Offset(String groupId, String topic, int partition) implements RecordKey {
        private static final short FIRST_VERSION = 0;
        private static final short VERSION = 1;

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
    record ClassicGroup(String groupId) implements RecordKey {
        private static final short VERSION = 2;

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
    record ConsumerGroup(String groupId) implements RecordKey {
        private static final short VERSION = 21_000;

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
    record Member(String groupId, String memberId) implements RecordKey {
        private static final short VERSION = 21_001;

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
