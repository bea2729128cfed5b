package io.rookery.queues.group;

import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.Uuid;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Groups whose members share partitions, and acknowledge records one by one (KIP-932). */
record ShareGroupType(SharePartitionStates states, ShareGroupCounters counters) implements GroupType<ShareGroup> {
    ShareGroup create(GroupHost host) {
        return of(host, null, Map.of(), Map.of());
    }

    @Override
    public String name() {
        return "share";
    }

    @Override
    public Class<ShareGroup> membershipClass() {
        return ShareGroup.class;
    }

    @Override
    public Optional<RecordKey> readKey(short version, MessageReader in) {
        return switch (version) {
            case ShareRecordKey.OfGroup.VERSION -> Optional.of(new ShareRecordKey.OfGroup(in.string()));
            case ShareRecordKey.OfMember.VERSION -> Optional.of(new ShareRecordKey.OfMember(in.string(), in.string()));
            case ShareRecordKey.OfTopic.VERSION -> Optional.of(new ShareRecordKey.OfTopic(in.string(), in.uuid()));
            default -> Optional.empty();
        };
    }

    @Override
    public boolean isGroupKey(RecordKey key) {
        return key instanceof ShareRecordKey.OfGroup;
    }

    @Override
    public ShareGroup restore(GroupHost host, RecordValue groupRecord, Map<RecordKey, RecordValue> records) {
        Map<String, ShareMember> members = new LinkedHashMap<>();
        Map<Uuid, StartedPartitions> topics = new LinkedHashMap<>();
        records.forEach((key, value) -> {
            if (key instanceof ShareRecordKey.OfMember member) {
                members.put(member.memberId(), (ShareMember) value);
            } else if (key instanceof ShareRecordKey.OfTopic topic) {
                topics.put(topic.topicId(), (StartedPartitions) value);
            }
        });
        return of(host, (GroupEpoch) groupRecord, members, topics);
    }

    @Override
    public boolean changesBeforeSaving() {
        return true;
    }

    @Override
    public boolean commitsOffsets() {
        return false;
    }

    private ShareGroup of(
            GroupHost host,
            @Nullable GroupEpoch epoch,
            Map<String, ShareMember> members,
            Map<Uuid, StartedPartitions> topics) {
        return new ShareGroup(
                this,
                host,
                new ShareGroupState(host, counters, new PartitionStarter(host, states, topics), epoch, members));
    }
}
