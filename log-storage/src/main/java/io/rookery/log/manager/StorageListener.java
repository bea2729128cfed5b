package io.rookery.log.manager;

import io.rookery.protocol.TopicPartition;
import java.nio.file.Path;
import java.util.List;

/** Hears what storage does by itself. It is called on a background thread that holds no lock. */
public interface StorageListener {
    /** An I/O failure took a directory offline. If it was the last one, the broker must halt. */
    void onDirectoryFailed(Path directory, List<TopicPartition> partitions, boolean wasLast);

    /** Retention moved a log's start offset. */
    default void onStartOffsetMoved(TopicPartition partition) {}
}
