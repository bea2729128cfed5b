package io.rookery.coordinator.consumer;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.CurrentAssignment;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.coordinator.membership.MemberIndex;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A member of a KIP-848 group with what is not stored of it: its target and its deadlines. */
final class LiveMember implements MemberIndex.Entry {
    /** The epoch of a static member that has left and is expected back. */
    static final int AWAY = -2;

    private final String id;
    // Changed only through the group's state, which tracks who holds what.
    ConsumerMember stored;
    PartitionSet target;
    /** Not stored: each heartbeat brings it, before the member is given anything. */
    Predicate<String> visibleTopics = GroupClient.ALL_TOPICS;

    long sessionDeadline = GroupMembership.NEVER;
    /** By when it must have given up partitions or, if it is a classic member, have joined or synced. */
    long rebalanceDeadline = GroupMembership.NEVER;

    LiveMember(String id, ConsumerMember stored) {
        this.id = id;
        this.stored = stored;
        this.target = stored.assignment().assigned();
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public @Nullable String instanceId() {
        return stored.profile().instanceId();
    }

    CurrentAssignment assignment() {
        return stored.assignment();
    }

    long weight() {
        ConsumerMember.Profile profile = stored.profile();
        ConsumerMember.Classic classic = stored.classic();
        long partitions =
                (long) target.list().size() + assignment().assigned().list().size();
        return HeapSizes.MEMBER
                + HeapSizes.of(id)
                + HeapSizes.of(profile.instanceId())
                + HeapSizes.of(profile.rackId())
                + HeapSizes.of(profile.clientId())
                + HeapSizes.of(stored.subscription().pattern())
                + HeapSizes.ofTopics(stored.subscription().topics())
                + partitions * HeapSizes.PARTITION
                + (classic == null ? 0 : HeapSizes.ofProtocols(classic.protocols()));
    }

    /** Its subscription's topics, without those that only its pattern brings in and that it may not know of. */
    List<TopicMetadata> visibleOf(List<TopicMetadata> subscribed) {
        return visibleTopics.equals(GroupClient.ALL_TOPICS)
                        || stored.subscription().pattern().isEmpty()
                ? subscribed
                : subscribed.stream()
                        .filter(topic -> visibleTopics.test(topic.name())
                                || stored.subscription().topics().contains(topic.name()))
                        .toList();
    }

    boolean isClassic() {
        return stored.classic() != null;
    }

    boolean isAtTarget(int groupEpoch) {
        CurrentAssignment assignment = assignment();
        return assignment.epoch() == groupEpoch
                && assignment.revoking().isEmpty()
                && assignment.assigned().equals(target);
    }
}
