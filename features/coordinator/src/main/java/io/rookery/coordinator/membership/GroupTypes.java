package io.rookery.coordinator.membership;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.MessageReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The kinds of group that a coordinator serves, and so the records that it knows in the offsets topic. */
public final class GroupTypes {
    private final List<GroupType<?>> types;

    public GroupTypes(List<GroupType<?>> types) {
        this.types = new CopyOnWriteArrayList<>(types);
    }

    /** Only before any partition is loaded. */
    public void add(GroupType<?> type) {
        types.add(type);
    }

    /** Empty for a key that is unknown here, which some other broker may have written. */
    public Optional<RecordKey> readKey(ByteBuf key) {
        return MessageReader.read(key, 0, false, this::readKey);
    }

    /** The members that a group's records describe, given in the order of their writing; empty if they name no type. */
    public Optional<GroupMembership> restore(GroupHost host, Map<RecordKey, RecordValue> records) {
        // Records of two types are there if Kafka, which skips ours, has served the group since. The later count.
        GroupType<?> latest = null;
        RecordValue groupRecord = null;
        for (Map.Entry<RecordKey, RecordValue> record : records.entrySet()) {
            for (GroupType<?> type : types) {
                if (type.isGroupKey(record.getKey())) {
                    latest = type;
                    groupRecord = record.getValue();
                }
            }
        }
        return latest == null || groupRecord == null
                ? Optional.empty()
                : Optional.of(latest.restore(host, groupRecord, records));
    }

    private Optional<RecordKey> readKey(MessageReader in) {
        short version = in.int16();
        if (version == RecordKey.Offset.VERSION || version == RecordKey.Offset.FIRST_VERSION) {
            return Optional.of(new RecordKey.Offset(in.string(), in.string(), in.int32()));
        }
        for (GroupType<?> type : types) {
            Optional<RecordKey> key = type.readKey(version, in);
            if (key.isPresent()) {
                return key;
            }
        }
        return Optional.empty();
    }
}
