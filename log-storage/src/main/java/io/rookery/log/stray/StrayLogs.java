package io.rookery.log.stray;

import io.rookery.log.LogConfig;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.local.LocalLog;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The stray logs of a broker, over all its directories that are online. Every method is thread-safe. */
public final class StrayLogs {
    private final List<LogDirectory> directories;

    StrayLogs(List<LogDirectory> directories) {
        this.directories = directories;
    }

    public List<StrayLog> all() {
        return directories.stream()
                .filter(LogDirectory::isOnline)
                .flatMap(directory -> directory.strays().all().stream())
                .toList();
    }

    /** The copy that goes furthest, of those that belong to this partition of this life of its topic. */
    public Optional<StrayLog> find(TopicPartition partition, Uuid topicId) {
        var topic = new StrayLog.Topic(partition.topic(), topicId);
        return directories.stream()
                .filter(directory -> directory.isOnline() && !topicId.isZero())
                .flatMap(directory -> directory.strays().all().stream())
                .filter(stray -> stray.partition().partition() == partition.partition() && stray.belongsTo(topic))
                .max(Comparator.<StrayLog>comparingInt(stray -> stray.offsets().lastEpoch())
                        .thenComparingLong(stray -> stray.offsets().end()));
    }

    /** The path of the stray log that is listed under this text. */
    public Path pathNamed(String text) {
        return directories.stream()
                .filter(LogDirectory::isOnline)
                .flatMap(directory -> directory.strays().all().stream())
                .map(StrayLog::path)
                .filter(path -> path.toString().equals(text))
                .findFirst()
                .orElseThrow(StrayLogs::unknown);
    }

    /** Slow. Removes its files in the background. */
    public synchronized void delete(Path path) {
        StrayLog stray = at(path);
        LogDirectory home = homeOf(stray);
        home.attempt(() -> home.strays().delete(stray));
    }

    /** Slow. From now on the log waits for a replica of this topic, and not of the one that it came from. */
    public synchronized void restoreAs(Path path, StrayLog.Topic topic) {
        StrayLog stray = at(path);
        LogDirectory home = homeOf(stray);
        home.attempt(() -> home.strays().restoreAs(stray, topic));
    }

    /** Slow. The partition must have no log. */
    synchronized LocalLog restore(Path path, TopicPartition partition, Uuid topicId, LogConfig config) {
        StrayLog stray = at(path);
        LogDirectory home = homeOf(stray);
        home.requireFree(partition);
        home.requireRoom();
        try {
            return home.strays().restore(stray, partition, topicId, config);
        } catch (IOException failure) {
            throw home.fail(failure);
        }
    }

    private StrayLog at(Path path) {
        directories.forEach(
                directory -> directory.tryIfOpen(() -> directory.strays().forgetIfMissing(path)));
        return directories.stream()
                .filter(LogDirectory::isOnline)
                .flatMap(directory -> directory.strays().at(path).stream())
                .findFirst()
                .orElseThrow(StrayLogs::unknown);
    }

    private static ApiException unknown() {
        return new ApiException(ErrorCode.LOG_DIR_NOT_FOUND, "This broker has no such stray log. List them again.");
    }

    private LogDirectory homeOf(StrayLog stray) {
        return directories.stream()
                .filter(directory -> directory.path().equals(stray.path().getParent()))
                .findFirst()
                .orElseThrow();
    }
}
