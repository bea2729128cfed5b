package io.rookery.coordinator.consumer;

import io.rookery.api.route.ClientPatterns;
import io.rookery.coordinator.GroupConfig;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.runtime.Quoting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a ConsumerGroupHeartbeat request must satisfy whatever the state of its group. */
public final class HeartbeatRules {
    /** The epoch with which a member joins. */
    public static final int JOIN = 0;

    static final int LEAVE = -1;
    static final int UNCHANGED = -1;

    private HeartbeatRules() {}

    /** Throws an ApiException for a request that no group would take. */
    public static void check(ConsumerGroupHeartbeatRequest request, int version, GroupConfig.Consumer config) {
        int epoch = request.memberEpoch();
        require(!request.groupId().isBlank(), "The group id is empty. Set group.id.");
        require(
                !request.memberId().isBlank() || (version == 0 && epoch == JOIN),
                "The member id is empty. A client must choose one and send it every time.");
        require(isAbsentOrText(request.instanceId()), "The instance id is empty. Set group.instance.id, or omit it.");
        require(isAbsentOrText(request.rackId()), "The rack id is empty. Set client.rack, or omit it.");
        require(epoch >= LiveMember.AWAY, "The member epoch is below -2, which has no meaning.");
        require(
                epoch != LiveMember.AWAY || request.instanceId() != null,
                "Only a static member may leave with epoch -2.");
        require(request.rebalanceTimeoutMs() >= UNCHANGED, "The rebalance time-out is negative.");
        if (epoch == JOIN) {
            require(request.rebalanceTimeoutMs() != UNCHANGED, "A member that joins must send its rebalance time-out.");
            require(
                    List.of().equals(request.topicPartitions()),
                    "A member that joins must report that it owns nothing.");
            require(hasSubscription(request), "A member that joins must send topics or a pattern.");
        }
        String assignor = request.serverAssignor();
        if (assignor != null && !config.assignors().contains(assignor)) {
            throw new ApiException(
                    ErrorCode.UNSUPPORTED_ASSIGNOR,
                    "There is no assignor %s. Set group.remote.assignor to one of %s."
                            .formatted(Quoting.quote(assignor), config.assignors()));
        }
        String pattern = request.subscribedTopicRegex();
        if (pattern != null) {
            ClientPatterns.compile(pattern);
        }
    }

    public static ConsumerGroupHeartbeatResponse refused(ApiError error) {
        return ConsumerGroupHeartbeatResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    /** A client sends everything when it joins, and after any error or lost answer. */
    static boolean isComplete(ConsumerGroupHeartbeatRequest request) {
        return request.rebalanceTimeoutMs() != UNCHANGED
                && hasSubscription(request)
                && request.topicPartitions() != null;
    }

    private static boolean hasSubscription(ConsumerGroupHeartbeatRequest request) {
        return request.subscribedTopicNames() != null || request.subscribedTopicRegex() != null;
    }

    private static boolean isAbsentOrText(@Nullable String value) {
        return value == null || !value.isBlank();
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, problem);
        }
    }
}
