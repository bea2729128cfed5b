package io.rookery.log.local;

import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Corrects the transaction indexes after a repair. While the producers' state lacked the damaged batches, an abort could
 * be left out or get wrong offsets, in any later segment. A replay of the mended log tells the right ones.
 */
final class AbortCorrection implements LogReplay.Listener {
    private final long from;
    private final NavigableMap<Long, AbortedTransaction> byMarker = new TreeMap<>();

    /** The markers of aborts that span skipped offsets. A commit may have been among those, so a stored entry knows better. */
    private final Set<Long> doubtful = new HashSet<>();

    private long lastSkipped = -1;

    /** The offset is the first that the producers' state lacked. */
    AbortCorrection(long from) {
        this.from = from;
    }

    @Override
    public void onBatch(RecordBatch header, @Nullable AbortedTransaction abort) {
        if (!header.isOld() && !header.hasProducer() && header.count() == 0) {
            lastSkipped = header.lastOffset();
        }
        if (abort != null && abort.markerOffset() >= from) {
            byMarker.put(abort.markerOffset(), abort);
            if (abort.firstOffset() < lastSkipped) {
                doubtful.add(abort.markerOffset());
            }
        }
    }

    /**
     * Follows the replay, under the maintenance lock and the append lock. Entries beyond damage that is still there wait
     * for its repair. The caller syncs the directory before it forgets the damage, so a crash brings this about again.
     */
    void applyTo(LogSegments segments, DamageState damage) throws IOException {
        long below = damage.unreplayedFrom();
        for (Segment segment : segments.from(from)) {
            long first = Math.max(from, segment.baseOffset());
            long end = Math.min(below, segments.endOf(segment, Long.MAX_VALUE));
            if (first >= end) {
                continue;
            }
            Optional<List<AbortedTransaction>> stored = segment.aborts().all();
            if (stored.isEmpty()) {
                damage.noteFlaw(segment);
            } else {
                segment.aborts().correct(stored.get(), corrected(stored.get(), first, end));
                if (segment.aborts().hasPending() || !segment.isSynced()) {
                    segment.sync();
                }
            }
        }
    }

    private List<AbortedTransaction> corrected(List<AbortedTransaction> stored, long first, long end) {
        NavigableMap<Long, AbortedTransaction> entries = new TreeMap<>(byMarker.subMap(first, end));
        for (AbortedTransaction entry : stored) {
            long marker = entry.markerOffset();
            // A crash during an earlier correction can leave zeros.
            if (entry.firstOffset() < marker && (marker < first || marker >= end || doubtful.contains(marker))) {
                entries.put(marker, entry);
            }
        }
        return List.copyOf(entries.values());
    }
}
