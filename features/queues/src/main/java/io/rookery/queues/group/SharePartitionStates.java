package io.rookery.queues.group;

import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.Uuid;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * What the coordinator needs of the state that share groups have in partitions.
 *
 * <p>{@link #start} and {@link #delete} are called in a coordinator's mailbox, perhaps on an event loop, and must not wait. Each is one
 * attempt, which completes once its effect is replicated, or fails within seconds with an
 * {@link io.rookery.protocol.ApiException}: until then the group cannot be deleted. Either may be called again, also by
 * the next coordinator while a deposed one's call is still under way.
 */
public interface SharePartitionStates {
    /**
     * Fixes where the group starts in the partition, unless it has state there. The group is stored before the call,
     * and no member is given the partition until it has succeeded. A failure is tried again at a later heartbeat.
     *
     * @param addedLater the partition was added after the group had met its topic, and so starts at its beginning
     *     whatever share.auto.offset.reset says
     */
    CompletionStage<?> start(String groupId, TopicIdPartition partition, boolean addedLater);

    /**
     * Removes all the state of a group that has no members. The group is deleted only if this succeeds, and otherwise
     * the client gets the failure.
     */
    CompletionStage<?> delete(String groupId);

    /** Gives what is to be told all the group's topics whenever they change, and none once the group has left this coordinator. */
    Consumer<Set<Uuid>> watch(String groupId);
}
