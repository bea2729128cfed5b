package io.rookery.queues.group;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.runtime.Quoting;

/** Serves a share group's members. A refusal is an ApiException, thrown before anything has changed. */
record ShareHeartbeats(GroupHost host, ShareGroupState group) {
    ShareGroupHeartbeatResponse answer(GroupClient client, ShareGroupHeartbeatRequest request) {
        return switch (request.memberEpoch()) {
            case ShareHeartbeatRules.JOIN ->
                advance(group.find(request.memberId()).orElseGet(() -> add(client, request)), client, request);
            case ShareHeartbeatRules.LEAVE -> leave(identify(request));
            default -> continueSession(client, request);
        };
    }

    private LiveShareMember add(GroupClient client, ShareGroupHeartbeatRequest request) {
        int size = group.members().size();
        if (size >= host.settings().get(ShareSettings.MAX_SIZE)) {
            throw new ApiException(
                    ErrorCode.GROUP_MAX_SIZE_REACHED,
                    "The group is full with %d members. Stop one, or raise %s."
                            .formatted(size, ShareSettings.MAX_SIZE.name()));
        }
        return group.add(request.memberId(), ShareMember.NEW.describedBy(client, request));
    }

    private ShareGroupHeartbeatResponse continueSession(GroupClient client, ShareGroupHeartbeatRequest request) {
        LiveShareMember member = identify(request);
        int epoch = request.memberEpoch();
        if (epoch != member.stored.epoch() && epoch != member.stored.previousEpoch()) {
            throw new ApiException(
                    ErrorCode.FENCED_MEMBER_EPOCH,
                    "Member %s is in epoch %d, not %d. It must join again."
                            .formatted(Quoting.quote(member.id), member.stored.epoch(), epoch));
        }
        // What a member only repeats, as it does after any error, takes no more memory.
        host.requireRoom(ShareHeartbeatRules.weightOf(request)
                - HeapSizes.of(member.stored.rackId())
                - HeapSizes.ofTopics(member.stored.topics()));
        return advance(member, client, request);
    }

    private ShareGroupHeartbeatResponse advance(
            LiveShareMember member, GroupClient client, ShareGroupHeartbeatRequest request) {
        ShareMember before = member.stored;
        group.update(member, before.describedBy(client, request));
        group.advance(member, request.memberEpoch());
        group.renewSession(member);
        var response = ShareGroupHeartbeatResponse.builder()
                .memberId(member.id)
                .memberEpoch(member.stored.epoch())
                .heartbeatIntervalMs(group.heartbeatMillisOf(member));
        // A client sends its topics when it joins, and after any error or lost answer.
        boolean mayHaveMissedIt = request.subscribedTopicNames() != null || request.memberEpoch() != before.epoch();
        if (mayHaveMissedIt || !member.stored.assigned().equals(before.assigned())) {
            response.assignment(new ShareGroupHeartbeatResponse.Assignment(
                    member.stored.assigned().byTopic(ShareGroupHeartbeatResponse.Topic::new)));
        }
        return response.build();
    }

    private ShareGroupHeartbeatResponse leave(LiveShareMember member) {
        group.remove(member, "left");
        return ShareGroupHeartbeatResponse.builder()
                .memberId(member.id)
                .memberEpoch(ShareHeartbeatRules.LEAVE)
                .build();
    }

    private LiveShareMember identify(ShareGroupHeartbeatRequest request) {
        return group.find(request.memberId())
                .orElseThrow(() -> new ApiException(
                        ErrorCode.UNKNOWN_MEMBER_ID,
                        "Member %s is not in the group. It must join again."
                                .formatted(Quoting.quote(request.memberId()))));
    }
}
