package io.rookery.queues.group;

import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.HeapSizes;

/** A share group's member with what is not stored of it: its target and its deadline. */
final class LiveShareMember {
    final String id;
    // Changed only through the group's state, which tracks what is to be saved.
    ShareMember stored;
    /** It is given these as they are started. A new coordinator works them out again from what the members have. */
    PartitionSet target;

    long sessionDeadline = GroupMembership.NEVER;

    LiveShareMember(String id, ShareMember stored) {
        this.id = id;
        this.stored = stored;
        target = stored.assigned();
    }

    long weight() {
        long partitions = (long) target.list().size() + stored.assigned().list().size();
        return HeapSizes.MEMBER
                + HeapSizes.of(id)
                + HeapSizes.of(stored.rackId())
                + HeapSizes.of(stored.clientId())
                + HeapSizes.ofTopics(stored.topics())
                + partitions * HeapSizes.PARTITION;
    }
}
