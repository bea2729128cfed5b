package io.rookery.queues.leader;

import io.rookery.coordinator.format.TopicIdPartition;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The group of a {@link SharePartitionLeader}. All of its partitions' state is used only in the tasks given to it. */
public interface SharePartitionHost extends Executor {
    String groupId();

    SharePolicy policy();

    /** The number of the running task. The fetches that a task wakes run within it. */
    long turn();

    /** Has the fetches that wait for the partition look again, at the end of this task. */
    void wake(TopicIdPartition partition);

    /** The event loop of some fetch that waits, if any does. Any thread may ask. */
    @Nullable
    Executor waitingLoop();

    /** The partition's object has closed, and will not be used again. */
    void remove(TopicIdPartition partition);
}
