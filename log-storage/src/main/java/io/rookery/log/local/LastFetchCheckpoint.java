package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.log.checkpoint.CheckpointedOffsets;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The file that says when each compacted log of a directory last fetched from its leader. A time that is too old only
 * makes a replica copy its log again, so the file is written at leisure, and may go stale under Kafka.
 */
public final class LastFetchCheckpoint {
    private static final String NAME = "last-fetch-checkpoint";

    private final DirectoryLogs logs;
    private final Disk disk;

    @GuardedBy("this")
    private Map<TopicPartition, Long> stored = Map.of();

    LastFetchCheckpoint(DirectoryLogs logs, Disk disk) {
        this.logs = logs;
        this.disk = disk;
    }

    /** Gives the loaded logs their stored times. */
    public synchronized void load() throws IOException {
        stored = CheckpointedOffsets.read(disk, logs.directory().path(), NAME).orElse(Map.of());
        for (LocalLog log : logs.current()) {
            log.restoreLastFetch(stored.getOrDefault(log.partition(), log.lastFetchMillis()));
        }
    }

    public synchronized void writeIfChanged() throws IOException {
        Map<TopicPartition, Long> times = new TreeMap<>();
        logs.current().stream()
                .filter(log -> log.config().compaction().enabled() && log.endOffset() > 0)
                .forEach(log -> times.put(log.partition(), log.lastFetchMillis()));
        if (!times.equals(stored)) {
            List<String> lines = new ArrayList<>();
            times.forEach((id, millis) -> lines.add(id.topic() + " " + id.partition() + " " + millis));
            CheckpointText.write(disk, logs.directory().path().resolve(NAME), lines);
            stored = times;
        }
    }
}
