package io.rookery.queues.session;

import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one member fetches from this broker. It is used only in its group's tasks. */
final class ShareSession {
    static final int OPENING_EPOCH = 0;
    static final int CLOSING_EPOCH = -1;

    final LocalShareGroup group;
    final String member;

    @Nullable
    ShareConnection connection;

    @Nullable
    PendingShareFetch fetch;

    long acquiredMillis;

    private final List<TopicIdPartition> partitions = new ArrayList<>();
    // What the member was last told of each.
    private final Map<TopicIdPartition, ErrorCode> errors = new HashMap<>();
    private int nextEpoch = 1;
    private int first;

    ShareSession(LocalShareGroup group, String member) {
        this.group = group;
        this.member = member;
    }

    void advanceEpoch(int epoch) {
        if (epoch != nextEpoch) {
            throw new ApiException(
                    ErrorCode.INVALID_SHARE_SESSION_EPOCH,
                    "The share session's next epoch is %d, not %d. Open a new session.".formatted(nextEpoch, epoch));
        }
        nextEpoch = nextEpoch == Integer.MAX_VALUE ? 1 : nextEpoch + 1;
    }

    void update(Collection<TopicIdPartition> added, Collection<TopicIdPartition> forgotten) {
        for (TopicIdPartition id : added) {
            if (errors.putIfAbsent(id, ErrorCode.NONE) == null) {
                partitions.add(id);
            }
        }
        if (!forgotten.isEmpty()) {
            forgotten.forEach(errors::remove);
            partitions.removeIf(id -> !errors.containsKey(id));
        }
    }

    int size() {
        return partitions.size();
    }

    boolean has(TopicIdPartition id) {
        return errors.containsKey(id);
    }

    /** The partitions take turns at being the first, so that a full one starves no other. */
    TopicIdPartition partition(int position) {
        return partitions.get((first + position) % partitions.size());
    }

    void beginNextFetchAfter(int position) {
        first = (first + position + 1) % partitions.size();
    }

    /** Returns whether the member was told something else before. */
    boolean noteError(TopicIdPartition id, ErrorCode error) {
        return errors.put(id, error) != error;
    }
}
