package io.rookery.coordinator.membership;

import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Clock;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a membership needs from the group that it belongs to. */
public interface GroupHost {
    String groupId();

    GroupConfig config();

    /** The group's own, as they are now. */
    ResolvedGroupSettings settings();

    Clock clock();

    TopicsImage topics();

    /** An id that no member has had, which starts with the given name. */
    String newMemberId(String name);

    /** Has {@link GroupMembership#onTime} called no later than this monotonic time. */
    void wakeBy(long deadlineMillis);

    /** Makes these the group's only membership records. Outcomes are those of {@code CoordinatorWriter.write}. */
    void save(Map<RecordKey, RecordValue> records, Consumer<ErrorCode> then);

    /** As {@link #save}, but changes only these records. */
    void amend(List<GroupRecord> records, Consumer<ErrorCode> then);

    /** Gives the outcome of the latest save, or NONE at once if all are over. */
    void whenSaved(Consumer<ErrorCode> then);

    /** Starts work outside the coordinator, and gives its outcome in the mailbox. The group is not deleted meanwhile. */
    void await(Supplier<CompletionStage<?>> work, Consumer<ApiError> then);

    /** Throws an {@link io.rookery.protocol.ApiException} unless a member may add so much to the group's heap. */
    void requireRoom(long moreBytes);

    /** To be called after whatever may have changed the {@link GroupMembership#weight}. */
    void weighMembers();

    /** What a client that sends heartbeats is told of a failed save. */
    static ApiError notStored(ErrorCode outcome) {
        return switch (outcome) {
            case MESSAGE_TOO_LARGE ->
                new ApiError(
                        ErrorCode.UNKNOWN_SERVER_ERROR,
                        "The group's change is too large to store. Raise max.message.bytes of __consumer_offsets.");
            case REQUEST_TIMED_OUT -> new ApiError(ErrorCode.COORDINATOR_NOT_AVAILABLE, null);
            default -> new ApiError(outcome, null);
        };
    }
}
