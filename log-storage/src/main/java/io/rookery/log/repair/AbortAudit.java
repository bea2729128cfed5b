package io.rookery.log.repair;

import io.rookery.log.local.LocalLog;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Works out what a segment's transaction index should hold, from its batches in order. The batches can tell it all only
 * if none is missing, and a snapshot has the transactions that were open before them. Elsewhere an entry stands as long
 * as its marker does.
 */
final class AbortAudit {
    private final Optional<List<AbortedTransaction>> stored;
    private final Map<Long, AbortedTransaction> unmatched = new HashMap<>();
    private final NavigableMap<Long, AbortedTransaction> matched = new TreeMap<>();
    private final NavigableMap<Long, AbortedTransaction> derived = new TreeMap<>();
    private final ProducerStateManager producers;

    /** An abort from here on may have come after the entries were read. */
    private final long storedBelow;

    private long nextOffset;
    private boolean exact;

    /** The caller holds the maintenance lock. */
    AbortAudit(LocalLog log, Segment segment) throws IOException {
        nextOffset = segment.baseOffset();
        storedBelow = log.endOffset();
        stored = segment.aborts().all();
        stored.orElse(List.of()).forEach(abort -> unmatched.putIfAbsent(abort.markerOffset(), abort));
        SnapshotFiles.Restored snapshot = log.metadataFiles().restoreSnapshot(nextOffset);
        boolean fits = snapshot.offset() == nextOffset;
        producers = fits ? snapshot.producers() : new ProducerStateManager();
        exact = fits && log.damage().unreplayedFrom() >= nextOffset;
    }

    void add(RecordBatch headerOrMarker) {
        exact &= headerOrMarker.baseOffset() == nextOffset && headerOrMarker.isComplete();
        nextOffset = headerOrMarker.lastOffset() + 1;
        if (!headerOrMarker.isTransactional() && !headerOrMarker.isControl()) {
            return;
        }
        AbortedTransaction abort = producers.track(headerOrMarker);
        producers.settle(nextOffset);
        if (abort != null && abort.markerOffset() < storedBelow) {
            derived.put(abort.markerOffset(), abort);
        }
        AbortedTransaction entry = unmatched.get(headerOrMarker.baseOffset());
        if (entry != null && entry.endsWith(headerOrMarker)) {
            matched.put(entry.markerOffset(), entry);
            unmatched.remove(entry.markerOffset());
        }
    }

    /** The entries whose markers lie in the damage stay. */
    void addDamage(SegmentStretch damaged) {
        exact = false;
        for (AbortedTransaction entry : storedIn(damaged.baseOffset(), damaged.endOffset())) {
            matched.put(entry.markerOffset(), entry);
            unmatched.remove(entry.markerOffset());
        }
    }

    /** The entries whose markers lie among these offsets, and have not been met. In order. */
    List<AbortedTransaction> storedIn(long from, long to) {
        return unmatched.values().stream()
                .filter(entry -> entry.markerOffset() >= from && entry.markerOffset() < to)
                .sorted(Comparator.comparingLong(AbortedTransaction::markerOffset))
                .toList();
    }

    /** The epoch in which the producer has last written a transaction so far; 0 if it has not been met. */
    short epochOf(long producerId) {
        return producers.summaries(Long.MAX_VALUE).stream()
                .filter(producer -> producer.id() == producerId)
                .map(ProducerSummary::epoch)
                .findFirst()
                .orElse((short) 0);
    }

    List<AbortedTransaction> expected() {
        NavigableMap<Long, AbortedTransaction> entries = new TreeMap<>(matched);
        if (exact) {
            entries.putAll(derived);
        } else if (matched.size() != stored.map(List::size).orElse(-1)) {
            // An entry that names no marker may have been any of these.
            derived.forEach(entries::putIfAbsent);
        }
        return List.copyOf(entries.values());
    }

    boolean isWrong() {
        return !stored.equals(Optional.of(expected()));
    }
}
