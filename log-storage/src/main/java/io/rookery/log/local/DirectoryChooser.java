package io.rookery.log.local;

import io.rookery.log.directory.LogDirectory;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Chooses among a broker's directories. Any thread may ask. */
final class DirectoryChooser {
    // A wish may be for a partition that never comes, so the oldest make way.
    private static final int MAX_WISHES = 50_000;

    private final List<LogDirectory> directories;
    private final Map<TopicPartition, LogDirectory> wishes = new LinkedHashMap<>();

    DirectoryChooser(List<LogDirectory> directories) {
        this.directories = directories;
    }

    /** Refuses one that is unknown or offline. As in Kafka, the path must be spelt as the broker reports it. */
    LogDirectory named(String path) {
        LogDirectory directory = directories.stream()
                .filter(candidate -> candidate.path().toString().equals(path))
                .findFirst()
                .orElseThrow(() -> new ApiException(ErrorCode.LOG_DIR_NOT_FOUND, "The path is not one of log.dirs."));
        if (!directory.isOnline()) {
            throw directory.offline();
        }
        return directory;
    }

    synchronized void remember(TopicPartition partition, LogDirectory directory) {
        wishes.put(partition, directory);
        if (wishes.size() > MAX_WISHES) {
            wishes.remove(wishes.keySet().iterator().next());
        }
    }

    /** The directory that was wished for, or else the one that has the fewest logs, if possible among those with room. */
    synchronized LogDirectory forNewLog(TopicPartition partition) {
        LogDirectory wished = wishes.remove(partition);
        if (wished != null && wished.isOnline()) {
            return wished;
        }
        return directories.stream()
                .filter(LogDirectory::isOnline)
                .min(Comparator.comparing((LogDirectory directory) ->
                                directory.freeSpace().isFull())
                        .thenComparingInt(directory -> directory.logs().size()))
                .orElseThrow(directories.get(0)::offline);
    }
}
