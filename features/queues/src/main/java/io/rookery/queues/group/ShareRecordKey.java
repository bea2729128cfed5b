package io.rookery.queues.group;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Uuid;

/** The keys of a share group's records in the offsets topic. Kafka and earlier releases skip their versions. */
sealed interface ShareRecordKey extends RecordKey {
    /** The group itself. */
    record OfGroup(String groupId) implements ShareRecordKey {
        static final short VERSION = 21_002;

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

    /** One member. */
    record OfMember(String groupId, String memberId) implements ShareRecordKey {
        static final short VERSION = 21_003;

        @Override
        public void write(MessageWriter out) {
            out.int16(VERSION);
            out.string(groupId);
            out.string(memberId);
        }

        @Override
        public ShareMember readValue(ByteBuf value) {
            return ShareMember.read(value);
        }
    }

    /** A topic that the group has met. */
    record OfTopic(String groupId, Uuid topicId) implements ShareRecordKey {
        static final short VERSION = 21_004;

        @Override
        public void write(MessageWriter out) {
            out.int16(VERSION);
            out.string(groupId);
            out.uuid(topicId);
        }

        @Override
        public StartedPartitions readValue(ByteBuf value) {
            return StartedPartitions.read(value);
        }
    }
}
