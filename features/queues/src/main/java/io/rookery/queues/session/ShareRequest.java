package io.rookery.queues.session;

import io.rookery.api.route.Caller;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.queues.state.Acknowledgements;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What ShareFetch and ShareAcknowledge have in common. One that is invalid as a whole is an {@link ApiException}. */
final class ShareRequest {
    private static final int MAX_MEMBER_ID_LENGTH = 36;

    final Caller caller;
    final ShareConnection connection;
    final String groupId;
    final String member;
    final int epoch;
    final List<TopicIdPartition> named = new ArrayList<>();
    final Map<TopicIdPartition, Acknowledgements> acknowledgements = new LinkedHashMap<>();
    /** For each partition that has acknowledgements, once its outcome is known. */
    final Map<TopicIdPartition, ApiError> outcomes = new LinkedHashMap<>();

    private final boolean mayRenew;

    private ShareRequest(
            Caller caller, @Nullable String groupId, @Nullable String member, int epoch, boolean mayRenew) {
        if (groupId == null || groupId.isEmpty()) {
            throw invalid("The request names no group. Set group.id.");
        }
        if (member == null || member.isEmpty() || member.length() > MAX_MEMBER_ID_LENGTH) {
            throw invalid("The member id must have 1 to " + MAX_MEMBER_ID_LENGTH + " characters.");
        }
        this.caller = caller;
        this.groupId = groupId;
        this.member = member;
        this.epoch = epoch;
        this.mayRenew = mayRenew;
        connection = caller.connection().state(ShareConnection.class, ShareConnection::new);
    }

    static ShareRequest of(Caller caller, ShareFetchRequest fetch) {
        var request = new ShareRequest(
                caller, fetch.groupId(), fetch.memberId(), fetch.shareSessionEpoch(), fetch.isRenewAck());
        if (fetch.isRenewAck() && (fetch.maxWaitMs() | fetch.minBytes() | fetch.maxBytes() | fetch.maxRecords()) != 0) {
            throw invalid("A fetch that renews locks takes no records. Set its wait and its limits to 0.");
        }
        if (fetch.shareAcquireMode() != 0 && fetch.shareAcquireMode() != 1) {
            throw invalid("There is no acquire mode " + fetch.shareAcquireMode() + ". Send 0 or 1.");
        }
        for (var topic : fetch.topics()) {
            for (var partition : topic.partitions()) {
                var id = new TopicIdPartition(topic.topicId(), partition.partitionIndex());
                request.named.add(id);
                partition
                        .acknowledgementBatches()
                        .forEach(batch ->
                                request.add(id, batch.firstOffset(), batch.lastOffset(), batch.acknowledgeTypes()));
            }
        }
        if (request.epoch == ShareSession.OPENING_EPOCH && request.acknowledges()) {
            throw invalid("A request that opens a share session may carry no acknowledgements.");
        }
        return request;
    }

    static ShareRequest of(Caller caller, ShareAcknowledgeRequest acknowledge) {
        var request = new ShareRequest(
                caller,
                acknowledge.groupId(),
                acknowledge.memberId(),
                acknowledge.shareSessionEpoch(),
                acknowledge.isRenewAck());
        if (request.epoch == ShareSession.OPENING_EPOCH) {
            throw new ApiException(ErrorCode.INVALID_SHARE_SESSION_EPOCH, "Only a ShareFetch opens a share session.");
        }
        for (var topic : acknowledge.topics()) {
            for (var partition : topic.partitions()) {
                var id = new TopicIdPartition(topic.topicId(), partition.partitionIndex());
                request.named.add(id);
                partition
                        .acknowledgementBatches()
                        .forEach(batch ->
                                request.add(id, batch.firstOffset(), batch.lastOffset(), batch.acknowledgeTypes()));
            }
        }
        return request;
    }

    boolean acknowledges() {
        return !acknowledgements.isEmpty() || !outcomes.isEmpty();
    }

    private void add(TopicIdPartition id, long first, long last, List<Byte> types) {
        if (outcomes.containsKey(id)) {
            return;
        }
        try {
            if (acknowledgements
                            .computeIfAbsent(id, key -> new Acknowledgements())
                            .add(first, last, types)
                            .renews()
                    && !mayRenew) {
                throw invalid("A request that renews locks must say so with IsRenewAck, which needs version 2.");
            }
        } catch (ApiException invalid) {
            acknowledgements.remove(id);
            outcomes.put(id, invalid.error());
        }
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_REQUEST, message);
    }
}
