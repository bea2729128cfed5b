package io.rookery.log.cleaner;

import io.rookery.log.LogConfig;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What compaction may do to a log now.
 *
 * @param segments the oldest ones, which it may rewrite
 * @param firstDirty where the keys start that no pass has seen
 * @param end where the last of the segments ends
 */
record CleaningPlan(LogSegments segments, long firstDirty, long end, double dirtyRatio) {
    /** Empty if there is nothing to clean, or not enough yet. The caller holds the maintenance lock. */
    static Optional<CleaningPlan> of(LocalLog log, boolean finishesEarlierPass) throws IOException {
        LogConfig.Compaction config = log.config().compaction();
        long nowMillis = log.context().clock().wallMillis();
        long firstDirty = Math.max(log.cleaningState().cleanedOffset(), log.startOffset());
        long limit = Math.min(limit(log), log.heldOffset());
        // A pass that stopped short of the clean records would lose track of the tombstones among them.
        boolean tombstonesDue = log.cleaningState().tombstonesDueMillis() <= nowMillis
                && limit >= log.cleaningState().cleanedOffset();
        LogSegments all = log.segments();
        if (!config.enabled() || (firstDirty >= all.active().baseOffset() && !tombstonesDue)) {
            return Optional.empty();
        }
        long totalBytes = 0;
        long dirtyBytes = 0;
        int count = 0;
        for (; count + 1 < all.count() && all.get(count + 1).baseOffset() <= limit; count++) {
            Segment segment = all.get(count);
            boolean dirty = all.get(count + 1).baseOffset() > firstDirty;
            if (dirty
                    && config.minLagMillis() > 0
                    && !new SegmentAge(segment, log.config(), nowMillis).allOlderThan(config.minLagMillis())) {
                break;
            }
            totalBytes += segment.size();
            dirtyBytes += dirty ? segment.size() : 0;
        }
        if (totalBytes == 0) {
            return Optional.empty();
        }
        var plan = new CleaningPlan(
                new LogSegments(all.all().subList(0, count)),
                firstDirty,
                all.get(count).baseOffset(),
                (double) dirtyBytes / totalBytes);
        boolean dirtyEnough = dirtyBytes > 0
                && (finishesEarlierPass
                        || plan.dirtyRatio >= config.minDirtyRatio()
                        || plan.isOverdue(log.config(), nowMillis));
        return dirtyEnough || tombstonesDue ? Optional.of(plan) : Optional.empty();
    }

    /** Runs of the segments below an offset that will each fit one segment. */
    List<List<Segment>> groups(long belowOffset, SegmentConfig config) {
        List<List<Segment>> groups = new ArrayList<>();
        List<Segment> group = new ArrayList<>();
        long bytes = 0;
        long indexBytes = 0;
        for (int index = 0; index < segments.count() && segments.get(index).baseOffset() < belowOffset; index++) {
            Segment segment = segments.get(index);
            bytes += segment.size();
            indexBytes += segment.indexBytes();
            long lastOffset =
                    (index + 1 < segments.count() ? segments.get(index + 1).baseOffset() : end) - 1;
            // Stamping a delete horizon makes records longer, and positions must still fit 31 bits.
            boolean fits =
                    bytes <= Math.min(config.maxBytes(), Integer.MAX_VALUE / 2) && indexBytes <= config.maxIndexBytes();
            if (group.isEmpty() || !fits || !group.get(0).reaches(lastOffset)) {
                group = new ArrayList<>();
                groups.add(group);
                bytes = segment.size();
                indexBytes = segment.indexBytes();
            }
            group.add(segment);
        }
        return groups;
    }

    /** A record may replace another only once it is committed, durable, and visible to every kind of reader. */
    private static long limit(LocalLog log) {
        synchronized (log.state()) {
            return log.state().producers().mayOverlookMarkersFrom(log.highWatermark())
                    ? 0
                    : Math.min(log.lastStableOffset(), log.flusher().recoveryPoint());
        }
    }

    private boolean isOverdue(LogConfig config, long nowMillis) throws IOException {
        long maxLagMillis = config.compaction().maxLagMillis();
        if (maxLagMillis == Long.MAX_VALUE) {
            return false;
        }
        for (Segment segment : segments.from(firstDirty)) {
            if (segment.size() > 0) {
                return new SegmentAge(segment, config, nowMillis).firstOlderThan(maxLagMillis);
            }
        }
        return false;
    }
}
