package io.rookery.coordinator.membership;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.SyncGroupResponse;

/** Answers that both protocols give to classic clients. */
public final class ClassicReplies {
    private ClassicReplies() {}

    public static JoinGroupResponse joinRefused(String memberId, ErrorCode error) {
        return JoinGroupResponse.builder().errorCode(error).memberId(memberId).build();
    }

    public static SyncGroupResponse syncRefused(ErrorCode error) {
        return SyncGroupResponse.builder().errorCode(error).build();
    }

    /** What a joining or syncing client is told of a failed write. */
    public static ErrorCode afterFailedSave(ErrorCode outcome) {
        return switch (outcome) {
            case REQUEST_TIMED_OUT -> ErrorCode.REBALANCE_IN_PROGRESS;
            case MESSAGE_TOO_LARGE -> ErrorCode.UNKNOWN_SERVER_ERROR;
            default -> outcome;
        };
    }

    /** Version 0 has one time-out for both purposes. */
    public static int rebalanceMillis(JoinGroupRequest request) {
        return request.rebalanceTimeoutMs() < 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs();
    }
}
