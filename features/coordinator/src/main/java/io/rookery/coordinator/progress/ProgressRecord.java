package io.rookery.coordinator.progress;

import io.netty.buffer.ByteBuf;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.coordinator.CoordinatorRecord;
import io.rookery.coordinator.format.VersionedValue;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Uuid;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One record of the progress topic. Without a value it is a tombstone. */
sealed interface ProgressRecord extends CoordinatorRecord {
    VersionedValue FRAME = new VersionedValue("progress", 0, 0);

    /** Empty if it holds no state, or is of a kind that a later release has added. */
    static Optional<ProgressRecord> read(ByteBuf key, @Nullable ByteBuf value) {
        if (key.readableBytes() < Short.BYTES) {
            return Optional.empty();
        }
        return MessageReader.read(key, 0, false, in -> switch (in.int16()) {
            case Head.KEY_VERSION -> Optional.<ProgressRecord>of(Head.read(in, value));
            case Slot.KEY_VERSION -> Optional.<ProgressRecord>of(Slot.read(in, value));
            default -> Optional.<ProgressRecord>empty();
        });
    }

    /** Says which slots hold a key's entries: those of this id, from 0 to below the count. */
    record HeadValue(Uuid slotsId, int count, ProgressFence fence) {}

    record Entry(long id, Bytes value) {}

    /** Every change of a key writes it, in the same batch as the slots that changed. */
    record Head(ProgressKey key, @Nullable HeadValue value) implements ProgressRecord {
        static final short KEY_VERSION = 0;

        static Head read(MessageReader key, @Nullable ByteBuf value) {
            return new Head(
                    new ProgressOwner(key.string(), key.string()).key(key.uuid(), key.int32()),
                    value == null ? null : FRAME.read(value, Head::readValue));
        }

        private static HeadValue readValue(MessageReader in) {
            return new HeadValue(
                    in.uuid(),
                    in.int32(),
                    new ProgressFence(in.int32(), in.int64(), in.int32(), in.int64(), in.int64()));
        }

        @Override
        public void writeKey(MessageWriter out) {
            out.int16(KEY_VERSION);
            out.string(key.owner().kind());
            out.string(key.owner().name());
            out.uuid(key.topicId());
            out.int32(key.partition());
        }

        @Override
        public void writeValue(ByteBuf target) {
            if (value != null) {
                MessageWriter out = FRAME.start(target, 0);
                out.uuid(value.slotsId());
                out.int32(value.count());
                out.int32(value.fence().leaderEpoch());
                out.int64(value.fence().leaseId());
                out.int32(value.fence().holder());
                out.int64(value.fence().sequence());
                out.int64(value.fence().changeId());
                out.taggedFieldCount(0);
            }
        }
    }

    record Slot(Uuid slotsId, int index, @Nullable Entry entry) implements ProgressRecord {
        static final short KEY_VERSION = 1;

        static Slot read(MessageReader key, @Nullable ByteBuf value) {
            return new Slot(
                    key.uuid(),
                    key.int32(),
                    value == null ? null : FRAME.read(value, in -> new Entry(in.int64(), in.bytes())));
        }

        @Override
        public void writeKey(MessageWriter out) {
            out.int16(KEY_VERSION);
            out.uuid(slotsId);
            out.int32(index);
        }

        @Override
        public void writeValue(ByteBuf target) {
            if (entry != null) {
                MessageWriter out = FRAME.start(target, 0);
                out.int64(entry.id());
                out.bytes(entry.value());
                out.taggedFieldCount(0);
            }
        }
    }

    /** Once it is replicated, so is all before it, and its writer is known to have led the partition until then. */
    record Barrier() implements ProgressRecord {
        static final short KEY_VERSION = 2;

        @Override
        public void writeKey(MessageWriter out) {
            out.int16(KEY_VERSION);
        }

        @Override
        public void writeValue(ByteBuf target) {
            FRAME.start(target, 0).taggedFieldCount(0);
        }
    }
}
