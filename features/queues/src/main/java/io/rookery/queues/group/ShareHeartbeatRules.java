package io.rookery.queues.group;

import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import java.util.List;

/** What a ShareGroupHeartbeat request must satisfy whatever the state of its group. */
final class ShareHeartbeatRules {
    static final int JOIN = 0;
    static final int LEAVE = -1;

    // A UUID with its hyphens.
    private static final int LONGEST_MEMBER_ID = 36;

    private ShareHeartbeatRules() {}

    /** Throws an ApiException for a request that no group would take. */
    static void check(ShareGroupHeartbeatRequest request) {
        String rackId = request.rackId();
        List<String> topics = request.subscribedTopicNames();
        require(!request.groupId().isBlank(), "The group id is empty. Set group.id.");
        require(
                !request.memberId().isBlank() && request.memberId().length() <= LONGEST_MEMBER_ID,
                "A client must choose a member id of 1 to " + LONGEST_MEMBER_ID
                        + " characters, and send it every time.");
        require(rackId == null || !rackId.isBlank(), "The rack id is empty. Set client.rack, or omit it.");
        require(request.memberEpoch() >= LEAVE, "The member epoch is below -1, which has no meaning.");
        require(
                request.memberEpoch() != JOIN || (topics != null && !topics.isEmpty()),
                "A member that joins must send its topics.");
    }

    /** The most that the request's texts add to the heap. */
    static long weightOf(ShareGroupHeartbeatRequest request) {
        return HeapSizes.of(request.rackId()) + HeapSizes.ofTopics(request.subscribedTopicNames());
    }

    static ShareGroupHeartbeatResponse refused(ApiError error) {
        return ShareGroupHeartbeatResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, problem);
        }
    }
}
