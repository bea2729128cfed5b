package io.rookery.log.repair;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.log.directory.LogDirectory;
import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The file that says where the periodic scrub goes on after a restart. Losing it only makes the scrub start over. */
public record ScrubCheckpoint(List<LogDirectory> directories) {
    private static final String NAME = "scrub-checkpoint";

    /** The next offset to check, and by how many bytes the scrub was ahead of its schedule at a time. */
    public record Place(TopicPartition partition, long offset, long aheadBytes, long wallMillis) {}

    /** Slow. The latest that any directory has. */
    public Optional<Place> read() {
        List<Place> found = new ArrayList<>();
        for (LogDirectory directory : directories) {
            directory.tryIfOpen(() -> CheckpointText.read(
                            directory.context().disk(), directory.path().resolve(NAME), 5, ScrubCheckpoint::place)
                    .ifPresent(found::addAll));
        }
        return found.stream().max(Comparator.comparingLong(Place::wallMillis));
    }

    /** Slow. */
    public void write(Place place) {
        String line = "%s %s %s %s %s"
                .formatted(
                        place.partition().topic(),
                        place.partition().partition(),
                        place.offset(),
                        place.aheadBytes(),
                        place.wallMillis());
        directories.stream()
                .filter(LogDirectory::isOnline)
                .findFirst()
                .ifPresent(directory -> directory.tryIfOpen(() -> CheckpointText.write(
                        directory.context().disk(), directory.path().resolve(NAME), List.of(line))));
    }

    private static Place place(List<String> fields) {
        return new Place(
                new TopicPartition(fields.get(0), Integer.parseInt(fields.get(1))),
                Long.parseLong(fields.get(2)),
                Long.parseLong(fields.get(3)),
                Long.parseLong(fields.get(4)));
    }
}
