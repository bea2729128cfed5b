package io.rookery.coordinator.consumer;

import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.protocol.MessageReader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Groups whose partitions the broker assigns (KIP-848). */
public final class ConsumerGroupType implements GroupType<ConsumerGroup> {
    public static final ConsumerGroupType INSTANCE = new ConsumerGroupType();

    private ConsumerGroupType() {}

    @Override
    public String name() {
        return "consumer";
    }

    @Override
    public Class<ConsumerGroup> membershipClass() {
        return ConsumerGroup.class;
    }

    @Override
    public Optional<RecordKey> readKey(short version, MessageReader in) {
        return switch (version) {
            case RecordKey.ConsumerGroupMetadata.VERSION ->
                Optional.of(new RecordKey.ConsumerGroupMetadata(in.string()));
            case RecordKey.ConsumerGroupMember.VERSION ->
                Optional.of(new RecordKey.ConsumerGroupMember(in.string(), in.string()));
            default -> Optional.empty();
        };
    }

    @Override
    public boolean isGroupKey(RecordKey key) {
        return key instanceof RecordKey.ConsumerGroupMetadata;
    }

    @Override
    public ConsumerGroup restore(GroupHost host, RecordValue groupRecord, Map<RecordKey, RecordValue> records) {
        Map<String, ConsumerMember> members = new LinkedHashMap<>();
        records.forEach((key, value) -> {
            if (key instanceof RecordKey.ConsumerGroupMember member) {
                members.put(member.memberId(), (ConsumerMember) value);
            }
        });
        return new ConsumerGroup(host, (GroupEpoch) groupRecord, members);
    }

    @Override
    public boolean changesBeforeSaving() {
        return true;
    }
}
