package io.rookery.log.checkpoint;

import io.rookery.log.EpochEnd;
import io.rookery.log.EpochStart;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where each leader epoch starts. It is immutable, so queries take no lock. */
public record LeaderEpochs(List<EpochStart> starts) {
    public static final LeaderEpochs NONE = new LeaderEpochs(List.of());

    public static final String FILE = "leader-epoch-checkpoint";

    public static Optional<LeaderEpochs> read(Disk disk, Path directory) throws IOException {
        return CheckpointText.read(
                        disk,
                        directory.resolve(FILE),
                        2,
                        fields -> new EpochStart(Integer.parseInt(fields.get(0)), Long.parseLong(fields.get(1))))
                .map(starts -> new LeaderEpochs(List.copyOf(starts)));
    }

    public static void delete(Disk disk, Path directory) throws IOException {
        disk.delete(directory.resolve(FILE));
    }

    public void write(Disk disk, Path directory) throws IOException {
        CheckpointText.write(
                disk,
                directory.resolve(FILE),
                starts.stream()
                        .map(start -> start.epoch() + " " + start.offset())
                        .toList());
    }

    public int latest() {
        return starts.isEmpty() ? -1 : starts.get(starts.size() - 1).epoch();
    }

    public int at(long offset) {
        for (int index = starts.size() - 1; index >= 0; index--) {
            if (starts.get(index).offset() <= offset) {
                return starts.get(index).epoch();
            }
        }
        return -1;
    }

    public EpochEnd endOf(int epoch, long logEndOffset) {
        if (epoch < 0 || epoch > latest()) {
            return EpochEnd.UNKNOWN;
        }
        long end = logEndOffset;
        for (int index = starts.size() - 1; index >= 0; index--) {
            EpochStart start = starts.get(index);
            if (start.epoch() <= epoch) {
                return new EpochEnd(start.epoch(), end);
            }
            end = start.offset();
        }
        return new EpochEnd(epoch, end);
    }

    /** Notes a record's epoch. It replaces the epochs that it contradicts, and those that never had a record. */
    public LeaderEpochs with(int epoch, long offset) {
        if (epoch < 0
                || (epoch == latest() && offset >= starts.get(starts.size() - 1).offset())) {
            return this;
        }
        Stream<EpochStart> earlier = starts.stream().filter(start -> start.epoch() < epoch && start.offset() < offset);
        return new LeaderEpochs(
                Stream.concat(earlier, Stream.of(new EpochStart(epoch, offset))).toList());
    }

    public LeaderEpochs below(long offset) {
        return starts.isEmpty() || starts.get(starts.size() - 1).offset() < offset
                ? this
                : new LeaderEpochs(
                        starts.stream().filter(start -> start.offset() < offset).toList());
    }

    /** For a log that now starts at this offset. */
    public LeaderEpochs from(long offset) {
        int first = at(offset);
        Stream<EpochStart> later = starts.stream().filter(start -> start.offset() > offset);
        return first < 0
                ? this
                : new LeaderEpochs(Stream.concat(Stream.of(new EpochStart(first, offset)), later)
                        .toList());
    }
}
