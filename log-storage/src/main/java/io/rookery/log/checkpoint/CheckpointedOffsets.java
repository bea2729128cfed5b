package io.rookery.log.checkpoint;

import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a directory's checkpoints held at the start. A file that was missing or damaged has no map. */
public record CheckpointedOffsets(Map<OffsetCheckpoint, Map<TopicPartition, Long>> files) {
    public static CheckpointedOffsets read(Disk disk, Path directory) throws IOException {
        Map<OffsetCheckpoint, Map<TopicPartition, Long>> files = new EnumMap<>(OffsetCheckpoint.class);
        for (OffsetCheckpoint checkpoint : OffsetCheckpoint.values()) {
            read(disk, directory, checkpoint.fileName()).ifPresent(entries -> files.put(checkpoint, entries));
        }
        return new CheckpointedOffsets(files);
    }

    public static Optional<Map<TopicPartition, Long>> read(Disk disk, Path directory, String fileName)
            throws IOException {
        return CheckpointText.read(disk, directory.resolve(fileName), 3, CheckpointedOffsets::entry)
                .map(entries ->
                        entries.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::min)));
    }

    public boolean has(OffsetCheckpoint checkpoint) {
        return files.containsKey(checkpoint);
    }

    Map<TopicPartition, Long> of(OffsetCheckpoint checkpoint) {
        return files.getOrDefault(checkpoint, Map.of());
    }

    public long of(OffsetCheckpoint checkpoint, TopicPartition partition) {
        return Math.max(0, of(checkpoint).getOrDefault(partition, 0L));
    }

    private static Map.Entry<TopicPartition, Long> entry(List<String> fields) {
        return Map.entry(
                new TopicPartition(fields.get(0), Integer.parseInt(fields.get(1))), Long.parseLong(fields.get(2)));
    }
}
