package io.rookery.log.checkpoint;

import io.rookery.log.DamagedRange;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The file in a partition's directory that lists its damage, while there is any. It is only a reminder: a repair looks
 * at the segment again, so a list that has gone stale under Kafka costs a needless copy and no more.
 *
 * @param unreplayedFrom the first damaged offset that the producers' state was rebuilt without, or {@link #NONE}
 */
public record DamageFile(List<DamagedRange> ranges, long unreplayedFrom) {
    public static final long NONE = Long.MAX_VALUE;
    public static final DamageFile EMPTY = new DamageFile(List.of(), NONE);

    public static final String NAME = "damaged-ranges";

    private record Line(DamagedRange range, boolean unreplayed) {}

    public static DamageFile read(Disk disk, Path directory) throws IOException {

        List<Line> lines = CheckpointText.read(disk, directory.resolve(NAME), 3, DamageFile::line)
                .orElse(List.of());
        return new DamageFile(
                lines.stream().map(Line::range).toList(),
                lines.stream()
                        .filter(Line::unreplayed)
                        .mapToLong(line -> line.range().from())
                        .min()
                        .orElse(NONE));
    }

    /** Durably. */
    public void write(Disk disk, Path directory) throws IOException {
        if (ranges.isEmpty()) {
            disk.delete(directory.resolve(NAME));
        } else {
            CheckpointText.write(
                    disk,
                    directory.resolve(NAME),
                    ranges.stream()
                            .map(range -> range.from() + " " + range.to() + " " + (range.to() > unreplayedFrom ? 1 : 0))
                            .toList());
        }
        disk.syncDirectory(directory);
    }

    private static Line line(List<String> fields) {
        return new Line(
                new DamagedRange(Long.parseLong(fields.get(0)), Long.parseLong(fields.get(1))),
                fields.get(2).equals("1"));
    }
}
