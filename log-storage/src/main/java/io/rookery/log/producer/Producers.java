package io.rookery.log.producer;

import io.rookery.protocol.records.RecordBatch;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The producers of one log, by id. The log's lock guards it. */
public final class Producers {
    final Map<Long, Producer> byId = new HashMap<>();

    public boolean knows(long producerId) {
        return byId.containsKey(producerId);
    }

    /**
     * Checks a client's batch against its producer's epoch and sequence. An unknown producer may start anywhere, since
     * it may have expired.
     *
     * @return the first append if this is a retry, otherwise null
     */
    public @Nullable ProducerBatch check(RecordBatch batch) {
        Producer producer = batch.hasProducer() ? byId.get(batch.producerId()) : null;
        if (producer == null) {
            return null;
        }
        ProducerBatch first = producer.firstAppendOf(batch);
        if (first == null) {
            producer.check(batch);
        }
        return first;
    }

    /** Takes note of a batch that is in the log. */
    public void track(RecordBatch batch) {
        if (!batch.hasProducer()) {
            return;
        }
        Producer producer = byId.get(batch.producerId());
        if (producer == null) {
            producer = new Producer(batch.producerEpoch(), true);
            byId.put(batch.producerId(), producer);
        }
        producer.track(batch);
    }

    /** Undoes the batches from the offset on. If that fails, the state is useless and must be rebuilt from the log. */
    public boolean rollBackTo(long offset) {
        for (Producer producer : byId.values()) {
            if (!producer.rollBackTo(offset)) {
                return false;
            }
        }
        byId.values().removeIf(producer -> producer.batches.isEmpty() && producer.lastTurn < 0);
        return true;
    }

    /** Where each producer's last batch ends. */
    public Set<Long> lastOffsets() {
        return byId.values().stream()
                .map(producer -> producer.last().lastOffset())
                .collect(Collectors.toSet());
    }

    /** Where the oldest open transaction starts; {@link Long#MAX_VALUE} if there is none. */
    public long firstOpenTransaction() {
        return byId.values().stream()
                .mapToLong(producer -> producer.transactionStart)
                .filter(start -> start != Producer.NO_TRANSACTION)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Forgets the producers last heard from at or before this time, unless they have a transaction open. */
    public void expire(long cutoffMillis) {
        byId.values()
                .removeIf(producer ->
                        producer.lastTimestamp <= cutoffMillis && producer.transactionStart == Producer.NO_TRANSACTION);
    }
}
