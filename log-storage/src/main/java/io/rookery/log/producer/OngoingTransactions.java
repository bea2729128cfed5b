package io.rookery.log.producer;

import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The transactions of one log that are open, or whose start or end a truncation may yet undo. */
final class OngoingTransactions {
    /** A batch that starts or ends a transaction, and its producer as it was before, if it was known. */
    private record Boundary(
            long offset, long producerId, @Nullable ProducerStateEntry before, long endedStart) {}

    /** A transaction whose marker is not yet replicated. */
    record Ended(long producerId, long firstOffset, long markerOffset) {}

    private final Map<Long, ProducerStateEntry> producers;
    private final Deque<Boundary> unreplicated = new ArrayDeque<>();

    // Transactions by their first offsets. One stays unstable until its marker is replicated.
    private final TreeSet<Long> open = new TreeSet<>();
    private final TreeSet<Long> unstable = new TreeSet<>();

    /** A truncation that undoes one of the ended ones finds its producer unchanged, and so has to read the log. */
    OngoingTransactions(Map<Long, ProducerStateEntry> producers, List<Ended> ended) {
        this.producers = producers;
        for (Ended each : ended) {
            ProducerStateEntry producer = producers.get(each.producerId());
            if (producer != null) {
                producer.noteBoundary(each.markerOffset());
                unreplicated.add(
                        new Boundary(each.markerOffset(), each.producerId(), producer.copy(), each.firstOffset()));
            }
        }
        recount();
    }

    /** {@link Long#MAX_VALUE} if there is none. */
    long firstUnstable() {
        return unstable.isEmpty() ? Long.MAX_VALUE : unstable.first();
    }

    /** Is shown a transactional batch before its producer is. Returns the transaction that it aborts, if any. */
    @Nullable
    AbortedTransaction track(RecordBatch batch, @Nullable ProducerStateEntry producer) {
        long start = producer == null ? ProducerStateEntry.NO_TRANSACTION : producer.transactionStart();
        if (start != ProducerStateEntry.NO_TRANSACTION && !batch.isControl()) {
            return null;
        }
        unreplicated.add(
                new Boundary(batch.lastOffset(), batch.producerId(), producer == null ? null : producer.copy(), start));
        if (!batch.isControl()) {
            open.add(batch.baseOffset());
            unstable.add(batch.baseOffset());
            return null;
        }
        if (!open.remove(start) || Marker.in(batch).map(Marker::commits).orElse(true)) {
            return null;
        }
        long stableOffset = open.isEmpty() ? batch.lastOffset() + 1 : open.first();
        return new AbortedTransaction(batch.producerId(), start, batch.lastOffset(), stableOffset);
    }

    /** In the order of their markers, and only those of producers that have not expired. */
    List<Ended> ended() {
        return unreplicated.stream()
                .filter(boundary -> boundary.endedStart() != ProducerStateEntry.NO_TRANSACTION
                        && producers.containsKey(boundary.producerId()))
                .map(boundary -> new Ended(boundary.producerId(), boundary.endedStart(), boundary.offset()))
                .toList();
    }

    void replicatedBelow(long offset) {
        while (!unreplicated.isEmpty() && unreplicated.getFirst().offset() < offset) {
            unstable.remove(unreplicated.removeFirst().endedStart());
        }
    }

    /** Puts the producers back as they were before their first boundary from the offset on. */
    void rollBackTo(long offset) {
        while (!unreplicated.isEmpty() && unreplicated.getLast().offset() >= offset) {
            Boundary undone = unreplicated.removeLast();
            producers.compute(undone.producerId(), (id, later) -> undone.before());
        }
        recount();
    }

    private void recount() {
        open.clear();
        producers.values().forEach(producer -> open.add(producer.transactionStart()));
        unstable.clear();
        unstable.addAll(open);
        unreplicated.forEach(boundary -> unstable.add(boundary.endedStart()));
        open.remove(ProducerStateEntry.NO_TRANSACTION);
        unstable.remove(ProducerStateEntry.NO_TRANSACTION);
    }
}
