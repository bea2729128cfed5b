package io.rookery.coordinator.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.coordinator.shard.Shards;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * How a feature reaches the groups of its own type. Any thread may call it. Each action runs in the mailbox of its
 * group's partition, and may refuse by throwing an {@link ApiException} before it has changed anything.
 */
public final class GroupsOfType<M extends GroupMembership> {
    private final Shards<GroupShard> shards;
    private final GroupType<M> type;
    private final Function<GroupHost, M> create;

    GroupsOfType(Shards<GroupShard> shards, GroupType<M> type, Function<GroupHost, M> create) {
        this.shards = shards;
        this.type = type;
        this.create = create;
    }

    /** For a group that exists. */
    public <R> CompletionStage<R> ask(
            String groupId, Function<ApiError, R> refusal, BiConsumer<M, Consumer<R>> action) {
        return inShard(groupId, refusal, (groups, reply) -> action.accept(existing(groups, groupId), reply));
    }

    /** For a member that comes, and takes so much of the heap. The action must store a group that is new. */
    public <R> CompletionStage<R> join(
            String groupId, long moreBytes, Function<ApiError, R> refusal, BiConsumer<M, Consumer<R>> action) {
        return inShard(groupId, refusal, (groups, reply) -> {
            requireRoom(groups, groupId, moreBytes);
            Group group = groups.findOrCreate(groupId);
            if (group.deleting || group.reserved) {
                throw busy();
            }
            action.accept(claim(groups, group), reply);
        });
    }

    /**
     * Runs an action on a group without members, which takes none, and is not deleted, until the action has given its
     * outcome.
     *
     * @param creating whether a group that does not exist is made, which the action must then store
     */
    public CompletionStage<ApiError> whileEmpty(
            String groupId, boolean creating, BiConsumer<M, Consumer<ApiError>> action) {
        return inShard(groupId, error -> error, (groups, reply) -> {
            if (!creating) {
                existing(groups, groupId);
            }
            requireRoom(groups, groupId, 0);
            Group group = groups.findOrCreate(groupId);
            if (group.isBusy() && group.members().isEmpty()) {
                throw busy();
            }
            M members = claim(groups, group);
            if (!members.isEmpty()) {
                throw new ApiException(ErrorCode.NON_EMPTY_GROUP, "The group has members. Stop them first.");
            }
            group.reserved = true;
            action.accept(members, outcome -> {
                group.reserved = false;
                reply.accept(outcome);
            });
        });
    }

    private <R> CompletionStage<R> inShard(
            String groupId, Function<ApiError, R> refusal, BiConsumer<GroupShard, Consumer<R>> action) {
        if (groupId.isEmpty()) {
            return completedFuture(refusal.apply(new ApiError(ErrorCode.INVALID_GROUP_ID, "The group id is empty.")));
        }
        return shards.ask(groupId, error -> refusal.apply(new ApiError(error, null)), (groups, reply) -> {
            try {
                action.accept(groups, reply);
            } catch (ApiException refused) {
                reply.accept(refusal.apply(refused.error()));
            }
        });
    }

    private M existing(GroupShard groups, String groupId) {
        return groups.find(groupId, type)
                .orElseThrow(() -> new ApiException(
                        ErrorCode.GROUP_ID_NOT_FOUND,
                        "There is no %s group %s.".formatted(type.name(), Quoting.quote(groupId))));
    }

    private M claim(GroupShard groups, Group group) {
        return group.joinableAs(type, other -> {
            if (!group.isUnused() || !groups.undecided.of(group.groupId()).isEmpty()) {
                throw new ApiException(
                        ErrorCode.GROUP_ID_NOT_FOUND,
                        "Group %s is a %s group, not a %s group. Use another group id, or delete that group."
                                .formatted(
                                        Quoting.quote(group.groupId()),
                                        other.type().name(),
                                        type.name()));
            }
            return create.apply(group);
        });
    }

    private static void requireRoom(GroupShard groups, String groupId, long moreBytes) {
        if (!groups.hasRoom(groupId, false, moreBytes)) {
            throw new ApiException(ErrorCode.GROUP_MAX_SIZE_REACHED, GroupMemory.FULL);
        }
    }

    /** Clients ask again on this code, without looking for another coordinator. */
    private static ApiException busy() {
        return new ApiException(
                ErrorCode.COORDINATOR_LOAD_IN_PROGRESS, "The group's state is being changed. Try again.");
    }
}
