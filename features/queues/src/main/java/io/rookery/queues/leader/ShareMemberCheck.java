package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CountShareMembersRequest;
import io.rookery.protocol.message.CountShareMembersResponse;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Decides whether a fetch may create a group's state. The coordinator creates it before any member fetches, so state
 * that is missing was either lost or deleted. Only a group without members can have it deleted.
 */
record ShareMemberCheck(BrokerContext broker) {
    private static final int TIMEOUT_MILLIS = 5000;

    /** Fails with GROUP_ID_NOT_FOUND if the group has no members, and with another code if that is not known. */
    CompletionStage<Void> requireMembers(String groupId) {
        ClusterSnapshot cluster = broker.metadata().snapshot();
        Optional<TopicState> offsets = cluster.topic(InternalTopics.OFFSETS);
        if (offsets.isEmpty()) {
            // There has been no coordinator to delete anything.
            return completedFuture(null);
        }
        int index =
                CoordinatorTopic.partitionOf(groupId, offsets.get().partitions().lastKey() + 1);
        return cluster.partition(new TopicPartition(InternalTopics.OFFSETS, index))
                .flatMap(partition -> cluster.address(
                        partition.term().leader(), broker.settings().interBrokerListener()))
                .map(address -> broker.otherBrokers()
                        .askOnce(
                                address,
                                "rookery-share-members",
                                TIMEOUT_MILLIS,
                                new CountShareMembersRequest(groupId),
                                0))
                .orElseGet(() -> completedFuture(Optional.empty()))
                .thenAccept(ShareMemberCheck::check);
    }

    private static void check(Optional<CountShareMembersResponse> answer) {
        CountShareMembersResponse count = answer.filter(given ->
                        given.errorCode() == ErrorCode.NONE || given.errorCode() == ErrorCode.GROUP_ID_NOT_FOUND)
                .orElseThrow(
                        () -> new ApiException(
                                ErrorCode.COORDINATOR_NOT_AVAILABLE,
                                "The group has no state here, and its coordinator does not answer. Check that __consumer_offsets has its leaders."));
        if (count.members() == 0) {
            throw new ApiException(
                    ErrorCode.GROUP_ID_NOT_FOUND,
                    "The group has no state here, and no members. Join it before fetching.");
        }
    }
}
