package io.rookery.coordinator.membership;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The members of one group, of any {@link GroupType}. The requests of classic clients reach every type, which
 * serves or refuses them. All calls come from the mailbox of the group's partition, and every reply is given exactly
 * once.
 */
public interface GroupMembership {
    /** A deadline that never comes. */
    long NEVER = Long.MAX_VALUE;

    /** The state of a group without members. */
    String EMPTY = "Empty";

    GroupType<?> type();

    void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply);

    void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply);

    ErrorCode heartbeat(HeartbeatRequest request);

    /** Replies with an outcome for each member, in order. */
    void leave(List<LeaveGroupRequest.Member> members, Consumer<List<ErrorCode>> reply);

    /** Whether the sender is a member that may commit. */
    ErrorCode admitCommit(OffsetCommitRequest request, int version);

    /** Whether the sender may read the group's offsets. */
    default ErrorCode admitFetch(@Nullable String memberId, int memberEpoch) {
        return ErrorCode.NONE;
    }

    /** The classic group that this one should become now, if any. */
    default Optional<ClassicSnapshot> asClassic() {
        return Optional.empty();
    }

    boolean isEmpty();

    /** See {@link HeapSizes}. It visits every member. */
    long weight();

    /** The wall time at which an empty group lost its last member; negative if that is unknown. */
    long emptySinceMillis();

    /** The topics whose offsets the members may need; empty if the coordinator cannot tell. */
    Optional<Set<String>> subscribedTopics();

    /** Whether the members agree on who has what. */
    boolean isStable();

    ListGroupsResponse.Group summary();

    DescribeGroupsResponse.Group describe();

    /** Acts on the deadlines that have passed, and asks to be woken for the next. */
    void onTime();

    /** Removes what the empty group keeps outside the coordinator. It is deleted only if that succeeds. */
    default void deleteState(Consumer<ApiError> then) {
        then.accept(ApiError.NONE);
    }

    /** Answers the requests that are waiting. The membership is not used again. */
    void dissolve(ErrorCode reason);
}
