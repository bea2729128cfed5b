package io.rookery.log.local;

import io.rookery.log.DamagedRange;
import io.rookery.log.checkpoint.DamageFile;
import io.rookery.log.directory.DamageNotices;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is known to be wrong with a log's files. Any thread may read it. It changes under the append lock, and only on
 * the word of someone who has checked there that the segment is still as it was read.
 */
public final class DamageState {
    private static final Logger LOG = LoggerFactory.getLogger(DamageState.class);

    private final LogContext context;
    private volatile DamageFile known = DamageFile.EMPTY;
    private volatile DamageFile stored = DamageFile.EMPTY;

    /** The base offsets of segments that have lost no record, but need their indexes rebuilt or stray bytes removed. */
    private volatile List<Long> flawed = List.of();

    DamageState(LogContext context) {
        this.context = context;
    }

    /** In the order of their offsets. */
    public List<DamagedRange> ranges() {
        return known.ranges();
    }

    public List<Long> flawedSegments() {
        return flawed;
    }

    public boolean needsRepair() {
        return !known.ranges().isEmpty() || !flawed.isEmpty();
    }

    /** Whether the file lists just what is known. */
    public boolean isStored() {
        return known.equals(stored);
    }

    /** {@link DamageFile#NONE} unless the producers' state was rebuilt without the batches from here. */
    public long unreplayedFrom() {
        return known.unreplayedFrom();
    }

    public void note(Segment segment, SegmentStretch damaged) {
        var range = new DamagedRange(damaged.baseOffset(), damaged.endOffset());
        if (!damaged.hasOffsets()) {
            noteFlaw(segment);
        } else if (!ranges().contains(range)) {
            LOG.warn(
                    "{} is damaged at {}, in the {} bytes from byte {} of segment {} in {}",
                    context.partition(),
                    range,
                    damaged.bytes(),
                    damaged.from(),
                    segment.baseOffset(),
                    context.path());
            known = new DamageFile(
                    Stream.concat(ranges().stream(), Stream.of(range))
                            .sorted(Comparator.comparingLong(DamagedRange::from))
                            .toList(),
                    unreplayedFrom());
            notices().onRangeFound(context.partition());
        }
    }

    /** For damage that a rebuilding of the producers' state has passed over. */
    public void noteUnreplayed(Segment segment, SegmentStretch damaged) {
        if (damaged.hasOffsets()) {
            known = new DamageFile(ranges(), Math.min(unreplayedFrom(), damaged.baseOffset()));
        }
        note(segment, damaged);
    }

    public void noteFlaw(Segment segment) {
        if (!flawed.contains(segment.baseOffset())) {
            flawed = Stream.concat(flawed.stream(), Stream.of(segment.baseOffset()))
                    .toList();
            notices().onChange(context.partition());
        }
    }

    /** Forgets what starts among these offsets, except the ranges that remain. */
    public void forget(long from, long to, List<DamagedRange> remaining) {
        List<DamagedRange> kept = Stream.concat(
                        ranges().stream().filter(range -> range.from() < from || range.from() >= to),
                        remaining.stream())
                .sorted(Comparator.comparingLong(DamagedRange::from))
                .toList();
        known = new DamageFile(kept, kept.isEmpty() ? DamageFile.NONE : unreplayedFrom());
        flawed = flawed.stream().filter(base -> base < from || base >= to).toList();
    }

    /** Takes up what an earlier run has stored. */
    public void restore(DamageFile file) {
        known = file;
        stored = file;
    }

    /** The caller holds the maintenance lock. */
    public void store() throws IOException {
        DamageFile current = known;
        if (!current.equals(stored)) {
            current.write(context.disk(), context.path());
            stored = current;
        }
    }

    /** For offsets that the log no longer has. */
    void onDropped(long from, long to) {
        if (needsRepair()) {
            forget(from, to, List.of());
            notices().onChange(context.partition());
        }
    }

    /** A range that reaches beyond the log's new end must not be held against the records that follow there. */
    void onCut(long endOffset) {
        onDropped(endOffset, Long.MAX_VALUE);
        known = new DamageFile(
                ranges().stream()
                        .map(range -> new DamagedRange(range.from(), Math.min(range.to(), endOffset)))
                        .distinct()
                        .toList(),
                unreplayedFrom());
    }

    void onReplaying() {
        known = new DamageFile(ranges(), DamageFile.NONE);
    }

    /** Spares the disk a reader that asks again and again. */
    void requireIntact(long offset) {
        for (DamagedRange range : ranges()) {
            if (range.contains(offset)) {
                throw refusal(range);
            }
        }
    }

    ApiException refusal(DamagedRange range) {
        return new ApiException(
                ErrorCode.CORRUPT_MESSAGE,
                "%s is damaged at %s, and awaits repair.".formatted(context.partition(), range));
    }

    private DamageNotices notices() {
        return context.directory().context().damageNotices();
    }
}
