package io.rookery.coordinator.membership;

import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What a membership needs from the group that it belongs to. */
public interface GroupHost {
    String groupId();

    GroupConfig config();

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
}
