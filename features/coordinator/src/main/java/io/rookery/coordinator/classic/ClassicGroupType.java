package io.rookery.coordinator.classic;

import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.protocol.MessageReader;
import java.util.Map;
import java.util.Optional;

/** Groups whose leader assigns the partitions. A group that has only offsets counts as one too. */
public final class ClassicGroupType implements GroupType<ClassicGroup> {
    public static final ClassicGroupType INSTANCE = new ClassicGroupType();

    private ClassicGroupType() {}

    @Override
    public String name() {
        return "classic";
    }

    @Override
    public Class<ClassicGroup> membershipClass() {
        return ClassicGroup.class;
    }

    @Override
    public Optional<RecordKey> readKey(short version, MessageReader in) {
        return version == RecordKey.GroupMetadata.VERSION
                ? Optional.of(new RecordKey.GroupMetadata(in.string()))
                : Optional.empty();
    }

    @Override
    public boolean isGroupKey(RecordKey key) {
        return key instanceof RecordKey.GroupMetadata;
    }

    @Override
    public ClassicGroup restore(GroupHost host, RecordValue groupRecord, Map<RecordKey, RecordValue> records) {
        return new ClassicGroup(host, (ClassicSnapshot) groupRecord);
    }

    @Override
    public boolean changesBeforeSaving() {
        return false;
    }
}
