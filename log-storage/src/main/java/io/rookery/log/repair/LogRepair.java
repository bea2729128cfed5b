package io.rookery.log.repair;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.DamagedRange;
import io.rookery.log.Log;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayTail;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The steps by which one log is checked and mended. They are slow unless they only answer a question, and refuse with {@link ApiException}. */
public record LogRepair(LocalLog local) {
    private static final int STEP_BYTES = 4 << 20;
    private static final int MAX_HEADER_REPAIR_BYTES = 16 << 20;

    public Log log() {
        return local;
    }

    public List<DamagedRange> damage() {
        return local.damage().ranges();
    }

    /** Also for an index, for bytes that stand for no offset, and while the stored list names damage that was cut. */
    public boolean isNeeded() {
        return local.damage().needsRepair() || !local.damage().isStored();
    }

    public boolean isCompacted() {
        return local.config().compaction().enabled();
    }

    /** Below it, compaction has left each key once. */
    public long cleanedOffset() {
        return local.cleaningState().cleanedOffset();
    }

    /** From here up to the cleaned offset, no tombstone or marker has been dropped. */
    public long tombstonesGoneBelow() {
        return local.cleaningState().tombstonesGoneBelow();
    }

    public long bytes() {
        return local.segments().bytes();
    }

    /** Starts to check, on the device, the segment that holds the offset or else the first. Empty past the log's end. */
    public Optional<SegmentScrub> scrubFrom(long offset) {
        return locked(() -> {
            LogSegments segments = local.segments();
            Segment segment = segments.get(segments.indexOf(offset));
            return offset >= local.endOffset() || segment.baseOffset() >= local.endOffset()
                    ? Optional.empty()
                    : Optional.of(new SegmentScrub(local, segment, true));
        });
    }

    /**
     * Stores the list of damage, and puts the damaged segments below the recovery point, where no recovery takes them for
     * a torn end.
     *
     * @return the base offsets of the segments that need repair, in order
     */
    public List<Long> secure() {
        return locked(() -> {
            local.damage().store();
            LogSegments segments = local.segments();
            List<Segment> needy = Stream.concat(
                            damage().stream().map(DamagedRange::from), local.damage().flawedSegments().stream())
                    .sorted()
                    .map(offset -> segments.get(segments.indexOf(offset)))
                    .distinct()
                    .toList();
            if (!needy.isEmpty()) {
                local.roller().rollIfActive(needy.get(needy.size() - 1));
                local.flusher().advanceRecoveryPoint();
                local.directory().checkpoints().writeChanged(List.of(OffsetCheckpoint.RECOVERY_POINT));
            }
            return needy.stream().map(Segment::baseOffset).toList();
        });
    }

    /** Reads the segment through the page cache, which may still have what the device has lost. */
    public SegmentDamage diagnose(long baseOffset) {
        try (SegmentScrub scrub = locked(() -> new SegmentScrub(local, closedSegment(baseOffset), false))) {
            while (!scrub.isOver()) {
                scrub.step(STEP_BYTES);
            }
            return scrub.result();
        }
    }

    /** Whether an earlier diagnosis still explains all the damage that is known in its segment. */
    public boolean isCurrent(SegmentDamage found) {
        synchronized (local.state()) {
            return local.state().holds(found.view())
                    && damage().stream()
                            .filter(range -> range.from() >= found.view().baseOffset()
                                    && range.from() < found.view().endOffset())
                            .allMatch(range -> found.stretches().stream()
                                    .anyMatch(stretch ->
                                            stretch.baseOffset() <= range.from() && range.to() <= stretch.endOffset()));
        }
    }

    /** The segments that start below the offset, as they are now. */
    public List<SegmentView> segmentsBelow(long offset) {
        synchronized (local.state()) {
            List<SegmentView> views = new ArrayList<>();
            for (Segment segment : local.segments().all()) {
                if (segment.baseOffset() < offset) {
                    views.add(local.state().viewOf(segment));
                }
            }
            return views;
        }
    }

    /** The caller closes it. */
    public SegmentPatch patch(SegmentView view) {
        return locked(() -> {
            SegmentWork.requireHeld(local, view);
            if (local.cleaningState().isInPass()) {
                throw SegmentWork.busy("The log is being compacted.");
            }
            return new SegmentPatch(local, view);
        });
    }

    /**
     * The stretch's batches, if their records pass the checksum and only their headers were damaged.
     *
     * @param trustsOffsets whether batches that do not fill the stretch may keep the offsets that they claim
     */
    public Optional<ByteBuf> salvage(SegmentView view, SegmentStretch damaged, boolean trustsOffsets) {
        if (damaged.bytes() > MAX_HEADER_REPAIR_BYTES) {
            return Optional.empty();
        }
        ByteBuf bytes = Unpooled.wrappedBuffer(new byte[damaged.bytes()]).clear();
        SegmentWork.run(local, view, () -> {
            try (CheckedScanner source = view.scanAt(0, BatchScanner.HEADERS)) {
                bytes.writeBytes(source.bytes(damaged.from(), damaged.bytes()));
            }
        });
        return HeaderRepair.mend(bytes, damaged.baseOffset(), damaged.endOffset(), trustsOffsets)
                ? Optional.of(bytes)
                : Optional.empty();
    }

    /** Whether the device gives all the stretch's bytes now, as {@link SegmentPatch#keep} needs. */
    public boolean isReadable(SegmentView view, SegmentStretch damaged) {
        var readable = new AtomicBoolean(true);
        SegmentWork.run(local, view, () -> {
            for (long at = damaged.from(); readable.get() && at < damaged.to(); at += STEP_BYTES) {
                int length = (int) Math.min(STEP_BYTES, damaged.to() - at);
                readable.set(view.bytesIfReadable((int) at, length).isPresent());
            }
        });
        return readable.get();
    }

    /** Copies the stretch's bytes, durably, to a stray log. */
    public void setAside(SegmentView view, SegmentStretch damaged) {
        local.context().attempt(() -> {
            SegmentWork.requireHeld(local, view);
            var offsets = new StrayLog.Offsets(damaged.baseOffset(), damaged.endOffset(), local.highWatermark(), -1);
            var stray = StrayTail.begin(
                    local.context().home().strays(),
                    local.partition(),
                    local.topicId(),
                    StrayLog.Cause.DAMAGED,
                    offsets);
            stray.copy(view.segment(), damaged.from(), damaged.to());
            stray.finish(
                    "those below offset " + damaged.endOffset() + " are damaged, and an operator has skipped them");
        });
    }

    /** Reads the headers before the offset, and those that compaction has yet to see. */
    public CompactionTraces tracesAround(long offset) {
        long cleanedOffset = cleanedOffset();
        var touchedBelow = new AtomicLong(cleanedOffset);
        Set<Long> open = new HashSet<>();
        for (SegmentView view : segmentsBelow(Long.MAX_VALUE)) {
            if (view.baseOffset() < offset || view.endOffset() > cleanedOffset) {
                SegmentWork.run(local, view, () -> touchedBelow.accumulateAndGet(trace(view, offset, open), Math::max));
            }
        }
        return new CompactionTraces(cleanedOffset, touchedBelow.get(), open);
    }

    /** Follows the transactions below the offset, and returns where the segment's last gap ends. */
    private long trace(SegmentView view, long offset, Set<Long> open) throws IOException {
        long gapEnd = 0;
        long expected = view.baseOffset();
        try (CheckedScanner batches = view.scanAt(0, BatchScanner.HEADERS)) {
            SegmentStretch next;
            while (local.context().isUsable() && (next = batches.next(CheckedScanner.HEADERS_ONLY)) != null) {
                if (next.intact()) {
                    RecordBatch header = batches.header(next);
                    gapEnd = next.baseOffset() > expected || !header.isComplete() ? next.endOffset() : gapEnd;
                    if (next.baseOffset() < offset && header.isControl()) {
                        open.remove(header.producerId());
                    } else if (next.baseOffset() < offset && header.isTransactional()) {
                        open.add(header.producerId());
                    }
                }
                expected = next.endOffset();
            }
        }
        return expected < view.endOffset() ? view.endOffset() : gapEnd;
    }

    private Segment closedSegment(long baseOffset) {
        LogSegments segments = local.segments();
        Segment segment = segments.get(segments.indexOf(baseOffset));
        if (segment.baseOffset() != baseOffset || segment == segments.active()) {
            throw SegmentWork.busy("The segment has changed meanwhile.");
        }
        return segment;
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    private <T> T locked(Step<T> step) {
        var result = new AtomicReference<T>();
        local.context().attempt(() -> result.set(step.run()));
        return requireNonNull(result.get());
    }
}
