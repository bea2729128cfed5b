package io.rookery.log.cleaner;

import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.records.RecordBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** How the transactions in a stable stretch of a log ended. Those that were not aborted were committed. */
public final class TransactionOutcomes {
    private final Map<Long, TreeMap<Long, AbortedTransaction>> byProducerAndMarker = new HashMap<>();

    public TransactionOutcomes(List<AbortedTransaction> aborts) {
        for (AbortedTransaction abort : aborts) {
            byProducerAndMarker
                    .computeIfAbsent(abort.producerId(), id -> new TreeMap<>())
                    .put(abort.markerOffset(), abort);
        }
    }

    /** The aborted transaction that the batch belongs to, as data or as its marker. */
    public Optional<AbortedTransaction> abortOf(RecordBatch batch) {
        return Optional.ofNullable(batch.isTransactional() ? byProducerAndMarker.get(batch.producerId()) : null)
                .map(aborts -> aborts.ceilingEntry(batch.baseOffset()))
                .map(Map.Entry::getValue)
                .filter(abort -> abort.firstOffset() <= batch.lastOffset());
    }
}
