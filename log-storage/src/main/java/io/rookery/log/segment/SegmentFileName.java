package io.rookery.log.segment;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a file in a partition's directory that starts with an offset. */
public record SegmentFileName(long offset, Kind kind, Stage stage) implements Comparable<SegmentFileName> {
    private static final Comparator<SegmentFileName> ORDER = Comparator.comparingLong(SegmentFileName::offset)
            .thenComparing(SegmentFileName::kind)
            .thenComparing(SegmentFileName::stage);
    private static final int DIGITS = 20;
    private static final Pattern SHAPE =
            Pattern.compile("(0[0-8]\\d{18})\\.(log|index|timeindex|txnindex|snapshot)(?:\\.(cleaned|swap|deleted))?");

    /** What a file holds. */
    public enum Kind {
        LOG,
        INDEX,
        TIMEINDEX,
        TXNINDEX,
        SNAPSHOT
    }

    /** Where a file is in its life. Compaction writes CLEANED files, which become SWAP once whole, and then LIVE. */
    public enum Stage {
        CLEANED,
        SWAP,
        LIVE,
        DELETED
    }

    public static SegmentFileName live(long offset, Kind kind) {
        return new SegmentFileName(offset, kind, Stage.LIVE);
    }

    public static Optional<SegmentFileName> parse(String name) {
        Matcher parts = SHAPE.matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Kind kind = Kind.valueOf(parts.group(2).toUpperCase(Locale.ROOT));
        Stage stage = parts.group(3) == null
                ? Stage.LIVE
                : Stage.valueOf(parts.group(3).toUpperCase(Locale.ROOT));
        return Optional.of(new SegmentFileName(Long.parseLong(parts.group(1)), kind, stage));
    }

    public SegmentFileName at(Stage next) {
        return new SegmentFileName(offset, kind, next);
    }

    public Path in(Path directory) {
        return directory.resolve(toString());
    }

    @Override
    public int compareTo(SegmentFileName other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        String digits = Long.toString(offset);
        String suffix = stage == Stage.LIVE ? kind.name() : kind.name() + "." + stage.name();
        return "0".repeat(DIGITS - digits.length()) + digits + "." + suffix.toLowerCase(Locale.ROOT);
    }
}
