package io.rookery.coordinator.group;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.consumer.ConsumerGroup;
import io.rookery.coordinator.consumer.ConsumerGroupType;
import io.rookery.coordinator.consumer.HeartbeatRules;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.runtime.Quoting;
import java.util.function.Consumer;

/** The requests that only a KIP-848 group serves. */
record ConsumerGroupRequests(GroupShard groups) {
    void heartbeat(
            GroupClient client, ConsumerGroupHeartbeatRequest request, Consumer<ConsumerGroupHeartbeatResponse> reply) {
        ConsumerGroup group;
        try {
            group = groupFor(request);
        } catch (ApiException refusal) {
            reply.accept(HeartbeatRules.refused(refusal.error()));
            return;
        }
        group.heartbeat(client, request, reply);
        // A heartbeat that only says that its member lives must stay cheap.
        if (request.memberEpoch() <= HeartbeatRules.JOIN || weightOf(request) > 0) {
            groups.find(request.groupId()).ifPresent(Group::weighMembers);
        }
    }

    /** On GROUP_ID_NOT_FOUND, clients go on to ask about a classic group. */
    ConsumerGroupDescribeResponse.Group describe(String groupId) {
        return groups.find(groupId, ConsumerGroupType.INSTANCE)
                .map(ConsumerGroup::describeInFull)
                .orElseGet(() -> notDescribed(groupId, ErrorCode.GROUP_ID_NOT_FOUND).toBuilder()
                        .errorMessage("No group " + Quoting.quote(groupId) + " uses the consumer protocol.")
                        .build());
    }

    static ConsumerGroupDescribeResponse.Group notDescribed(String groupId, ErrorCode error) {
        return ConsumerGroupDescribeResponse.Group.builder()
                .groupId(groupId)
                .errorCode(error)
                .build();
    }

    private static long weightOf(ConsumerGroupHeartbeatRequest request) {
        return (request.memberEpoch() == HeartbeatRules.JOIN ? HeapSizes.MEMBER : 0)
                + HeapSizes.of(request.rackId())
                + HeapSizes.of(request.subscribedTopicRegex())
                + HeapSizes.ofTopics(request.subscribedTopicNames());
    }

    private ConsumerGroup groupFor(ConsumerGroupHeartbeatRequest request) {
        int epoch = request.memberEpoch();
        if (epoch >= HeartbeatRules.JOIN
                && weightOf(request) > 0
                && !groups.hasRoom(request.groupId(), epoch > HeartbeatRules.JOIN, weightOf(request))) {
            throw new ApiException(ErrorCode.GROUP_MAX_SIZE_REACHED, GroupMemory.FULL);
        }
        if (request.memberEpoch() == HeartbeatRules.JOIN) {
            Group group = groups.findOrCreate(request.groupId());
            if (group.deleting) {
                throw new ApiException(ErrorCode.COORDINATOR_NOT_AVAILABLE, "The group is being deleted. Try again.");
            }
            return group.joinableAs(
                    ConsumerGroupType.INSTANCE,
                    current -> ConsumerGroup.takeOver(group, current, request.instanceId()));
        }
        Group group = groups.find(request.groupId())
                .orElseThrow(() -> new ApiException(
                        ErrorCode.GROUP_ID_NOT_FOUND, "The group does not exist. Join with epoch 0 to create it."));
        return ConsumerGroupType.INSTANCE
                .cast(group.members())
                .orElseThrow(() -> new ApiException(
                        ErrorCode.UNKNOWN_MEMBER_ID, "The member is not in the group. It must join again."));
    }
}
