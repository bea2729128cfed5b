package io.rookery.log;

import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a directory's checkpoints held at the start. A file that was missing or damaged has no map. */
record StoredOffsets(Map<Checkpoint, Map<TopicPartition, Long>> files) {
    static StoredOffsets read(Disk disk, Path directory) throws IOException {
        Map<Checkpoint, Map<TopicPartition, Long>> files = new EnumMap<>(Checkpoint.class);
        for (Checkpoint checkpoint : Checkpoint.values()) {
            CheckpointText.read(disk, directory.resolve(checkpoint.fileName), 3, StoredOffsets::entry)
                    .ifPresent(entries -> files.put(
                            checkpoint,
                            entries.stream()
                                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::min))));
        }
        return new StoredOffsets(files);
    }

    boolean has(Checkpoint checkpoint) {
        return files.containsKey(checkpoint);
    }

    Map<TopicPartition, Long> of(Checkpoint checkpoint) {
        return files.getOrDefault(checkpoint, Map.of());
    }

    long of(Checkpoint checkpoint, TopicPartition partition) {
        return Math.max(0, of(checkpoint).getOrDefault(partition, 0L));
    }

    private static Map.Entry<TopicPartition, Long> entry(List<String> fields) {
        return Map.entry(
                new TopicPartition(fields.get(0), Integer.parseInt(fields.get(1))), Long.parseLong(fields.get(2)));
    }
}
