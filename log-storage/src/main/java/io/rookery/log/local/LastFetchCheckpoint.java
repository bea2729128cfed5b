package io.rookery.log.local;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.log.checkpoint.CheckpointedOffsets;
import io.rookery.log.directory.LogDirectory;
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
final class LastFetchCheckpoint {
    private static final String NAME = "last-fetch-checkpoint";

    private final LogDirectory directory;
    private final Disk disk;
    private Map<TopicPartition, Long> stored = Map.of();

    LastFetchCheckpoint(LogDirectory directory, Disk disk) {
        this.directory = directory;
        this.disk = disk;
    }

    /** Gives the loaded logs their stored times. */
    synchronized void load() throws IOException {
        stored = CheckpointedOffsets.read(disk, directory.path(), NAME).orElse(Map.of());
        for (LocalLog log : directory.currentLogs()) {
            log.state.lastFetchMillis = stored.getOrDefault(log.partition(), log.state.lastFetchMillis);
        }
    }

    synchronized void writeIfChanged() throws IOException {
        Map<TopicPartition, Long> times = new TreeMap<>();
        directory.currentLogs().stream()
                .filter(log -> log.state.config.compaction().enabled() && log.endOffset() > 0)
                .forEach(log -> times.put(log.partition(), log.state.lastFetchMillis));
        if (!times.equals(stored)) {
            List<String> lines = new ArrayList<>();
            times.forEach((id, millis) -> lines.add(id.topic() + " " + id.partition() + " " + millis));
            CheckpointText.write(disk, directory.path().resolve(NAME), lines);
            stored = times;
        }
    }
}
