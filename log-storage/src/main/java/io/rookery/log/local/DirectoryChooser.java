package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Chooses among a broker's directories. Any thread may ask. */
public final class DirectoryChooser {
    // A preference may be for a partition that never comes, so the oldest make way.
    private static final int MAX_PREFERENCES = 50_000;

    private final List<DirectoryLogs> homes;

    @GuardedBy("this")
    private final Map<TopicPartition, DirectoryLogs> preferred = new LinkedHashMap<>();

    public DirectoryChooser(List<DirectoryLogs> homes) {
        this.homes = homes;
    }

    /** Refuses one that is unknown or offline. As in Kafka, the path must be spelt as the broker reports it. */
    public DirectoryLogs named(String path) {
        DirectoryLogs home = homes.stream()
                .filter(candidate -> candidate.directory().path().toString().equals(path))
                .findFirst()
                .orElseThrow(() -> new ApiException(ErrorCode.LOG_DIR_NOT_FOUND, "The path is not one of log.dirs."));
        if (!home.directory().isOnline()) {
            throw home.directory().offline();
        }
        return home;
    }

    public synchronized void prefer(TopicPartition partition, DirectoryLogs home) {
        preferred.put(partition, home);
        if (preferred.size() > MAX_PREFERENCES) {
            preferred.remove(preferred.keySet().iterator().next());
        }
    }

    /** The preferred directory, or else the one that has the fewest logs, if possible among those with room. */
    public synchronized DirectoryLogs forNewLog(TopicPartition partition) {
        DirectoryLogs asked = preferred.remove(partition);
        if (asked != null && asked.directory().isOnline()) {
            return asked;
        }
        return homes.stream()
                .filter(home -> home.directory().isOnline())
                .min(Comparator.comparing((DirectoryLogs home) ->
                                home.directory().freeSpace().isFull())
                        .thenComparingInt(home -> home.all().size()))
                .orElseThrow(homes.get(0).directory()::offline);
    }
}
