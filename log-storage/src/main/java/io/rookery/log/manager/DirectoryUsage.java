package io.rookery.log.manager;

import io.rookery.log.directory.LogDirectory;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.local.LocalLog;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What one of {@code log.dirs} holds.
 *
 * @param space empty, like the logs, if the directory is offline
 * @param isFull whether it is running out of room
 * @param deletingBytes the size of the deleted logs whose files are still there
 */
public record DirectoryUsage(
        Path path, Optional<Disk.Space> space, boolean isFull, long deletingBytes, List<Entry> logs) {
    /**
     * One log.
     *
     * @param bytes the size of its batches
     * @param appendedBytes what was appended to it since it was loaded
     * @param isFuture whether it is the copy of a log that is moving here
     */
    public record Entry(
            TopicPartition partition,
            long bytes,
            long appendedBytes,
            Uuid topicId,
            long endOffset,
            int latestEpoch,
            boolean isFuture) {}

    static DirectoryUsage of(DirectoryLogs home, Predicate<TopicPartition> wanted) {
        LogDirectory directory = home.directory();
        try {
            if (directory.isOnline()) {
                return new DirectoryUsage(
                        directory.path(),
                        Optional.of(directory.context().disk().space(directory.path())),
                        directory.freeSpace().isFull(),
                        directory.deleter().pendingBytes(),
                        home.all().stream()
                                .filter(log -> wanted.test(log.partition()))
                                .map(DirectoryUsage::entry)
                                .toList());
            }
        } catch (IOException failure) {
            directory.fail(failure);
        }
        return new DirectoryUsage(directory.path(), Optional.empty(), false, 0, List.of());
    }

    private static Entry entry(LocalLog log) {
        return new Entry(
                log.partition(),
                log.segments().bytes(),
                log.state().appendedBytes(),
                log.topicId(),
                log.endOffset(),
                log.latestEpoch(),
                log.context().isFuture());
    }
}
