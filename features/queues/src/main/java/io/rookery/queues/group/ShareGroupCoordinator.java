package io.rookery.queues.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metrics.MetricSink;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.coordinator.group.GroupsOfType;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ShareGroupDescribeResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Coordinates share groups, inside the broker's group coordinator. Any thread may call any method, and none waits. A
 * broker that is not a group's coordinator answers as it does for other groups.
 */
public final class ShareGroupCoordinator {
    private final ShareGroupCounters counters = new ShareGroupCounters();
    private final GroupsOfType<ShareGroup> groups;

    public ShareGroupCoordinator(GroupCoordinator coordinator, SharePartitionStates states) {
        var type = new ShareGroupType(states, counters);
        groups = coordinator.addType(type, type::create);
    }

    public CompletionStage<ShareGroupHeartbeatResponse> heartbeat(
            GroupClient client, ShareGroupHeartbeatRequest request) {
        try {
            ShareHeartbeatRules.check(request);
        } catch (ApiException refusal) {
            return completedFuture(ShareHeartbeatRules.refused(refusal.error()));
        }
        BiConsumer<ShareGroup, Consumer<ShareGroupHeartbeatResponse>> serve =
                (group, reply) -> group.heartbeat(client, request, reply);
        return request.memberEpoch() == ShareHeartbeatRules.JOIN
                ? groups.join(
                        request.groupId(),
                        HeapSizes.MEMBER + HeapSizes.of(client.id()) + ShareHeartbeatRules.weightOf(request),
                        ShareHeartbeatRules::refused,
                        serve)
                : groups.ask(request.groupId(), ShareHeartbeatRules::refused, serve);
    }

    public CompletionStage<ShareGroupDescribeResponse.Group> describe(String groupId) {
        return groups.ask(
                groupId, error -> notDescribed(groupId, error), (group, reply) -> reply.accept(group.describeInFull()));
    }

    /**
     * Runs work that sets a group's state in partitions, while the group has no members and takes none. A group that
     * does not exist is stored first.
     *
     * @param work called in the coordinator's mailbox, under the rules of {@link SharePartitionStates}
     * @return the work's failure; or NON_EMPTY_GROUP, GROUP_ID_NOT_FOUND or a coordinator's error, if it was not run
     */
    public CompletionStage<ApiError> alterState(String groupId, Supplier<CompletionStage<?>> work) {
        return groups.whileEmpty(groupId, true, (group, then) -> group.changeState(topicId -> false, work, then));
    }

    /** Likewise for work that removes the state in these topics, which are then new to the group. It creates no group. */
    public CompletionStage<ApiError> deleteState(
            String groupId, Set<Uuid> topicIds, Supplier<CompletionStage<?>> work) {
        return groups.whileEmpty(groupId, false, (group, then) -> group.changeState(topicIds::contains, work, then));
    }

    public void reportMetrics(MetricSink sink) {
        counters.report(sink);
    }

    static ShareGroupDescribeResponse.Group notDescribed(String groupId, ApiError error) {
        return ShareGroupDescribeResponse.Group.builder()
                .groupId(groupId)
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }
}
