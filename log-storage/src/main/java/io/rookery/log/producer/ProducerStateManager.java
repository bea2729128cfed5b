package io.rookery.log.producer;

import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.records.RecordBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The producers of one log, by id. The append lock guards it. */
public final class ProducerStateManager {
    private final Map<Long, ProducerStateEntry> byId = new HashMap<>();

    /** Null until the log has had a transaction. */
    private @Nullable OngoingTransactions transactions;

    private long lastExpiredBoundary = -1;

    /** Up to here may lie markers that a snapshot covers. One of Kafka's does not say where their transactions began. */
    private long lastRestoredBoundary = -1;

    public int size() {
        return byId.size();
    }

    public boolean knows(long producerId) {
        return byId.containsKey(producerId);
    }

    /** Whether a transactional batch would be the first of its transaction here, if its epoch is not fenced. */
    public boolean wouldOpenTransaction(long producerId, short epoch) {
        ProducerStateEntry producer = byId.get(producerId);
        return producer == null || !producer.hasTransactionIn(epoch);
    }

    /**
     * Checks a batch that a leader is to append.
     *
     * @return the first append if this is a retry, otherwise null
     */
    public @Nullable ProducerBatch check(RecordBatch batch, ProducerRequirements requirements) {
        if (!batch.hasProducer()) {
            return null;
        }
        ProducerStateEntry producer = byId.get(batch.producerId());
        if (producer == null) {
            ProducerChecks.checkUnknown(lastExpiredBoundary, batch, requirements);
            return null;
        }
        ProducerBatch first = requirements.fromClient() ? producer.firstAppendOf(batch) : null;
        if (first == null) {
            ProducerChecks.checkKnown(producer, batch, requirements);
        }
        return first;
    }

    /** Takes note of a batch that is in the log; a marker must be whole. Returns the transaction that it aborts. */
    public @Nullable AbortedTransaction track(RecordBatch batch) {
        if (!batch.hasProducer()) {
            return null;
        }
        ProducerStateEntry producer = byId.get(batch.producerId());
        AbortedTransaction abort =
                batch.isTransactional() || batch.isControl() ? transactions().track(batch, producer) : null;
        if (producer == null) {
            producer = new ProducerStateEntry(batch.producerEpoch(), true);
            byId.put(batch.producerId(), producer);
        }
        producer.track(batch);
        return abort;
    }

    /**
     * Lets go of the transactions whose markers lie below the high watermark.
     *
     * @return where the oldest of the others starts; {@link Long#MAX_VALUE} if there is none
     */
    public long settle(long highWatermark) {
        if (transactions == null) {
            return Long.MAX_VALUE;
        }
        transactions.replicatedBelow(highWatermark);
        return transactions.firstUnstable();
    }

    /** Whether {@link #settle} may overlook a transaction that has ended, but whose marker is not yet replicated. */
    public boolean mayOverlookMarkersFrom(long highWatermark) {
        return lastRestoredBoundary >= highWatermark;
    }

    /** Undoes the batches from the offset on. If that fails, the state is useless and must be rebuilt from the log. */
    public boolean rollBackTo(long offset) {
        if (transactions != null) {
            transactions.rollBackTo(offset);
        }
        for (ProducerStateEntry producer : byId.values()) {
            if (!producer.rollBackTo(offset)) {
                return false;
            }
        }
        byId.values().removeIf(producer -> producer.batches().isEmpty() && producer.lastBoundary() < 0);
        lastExpiredBoundary = Math.min(lastExpiredBoundary, offset - 1);
        return true;
    }

    /** Only the batches below the offset count as a producer's last. */
    public List<ProducerSummary> summaries(long batchesBelow) {
        return byId.entrySet().stream()
                .map(entry -> entry.getValue().summary(entry.getKey(), batchesBelow))
                .toList();
    }

    /** Forgets the producers whose last timestamp or last write is this old, unless they have a transaction open. */
    public void expire(long nowMillis, long afterMillis) {
        byId.values().forEach(producer -> producer.noteIdleAt(nowMillis));
        forget(producer -> Math.min(producer.lastTimestamp(), producer.idleSinceMillis()) <= nowMillis - afterMillis);
    }

    /** Forgets those that {@link #expire} has seen idle since this time, unless they have a transaction open. */
    public void forgetIdleSince(long cutoffMillis) {
        forget(producer -> producer.idleSinceMillis() <= cutoffMillis);
    }

    private void forget(Predicate<ProducerStateEntry> isDue) {
        byId.values().removeIf(producer -> {
            boolean goes = isDue.test(producer) && producer.transactionStart() == ProducerStateEntry.NO_TRANSACTION;
            if (goes) {
                lastExpiredBoundary = Math.max(lastExpiredBoundary, producer.lastBoundary());
            }
            return goes;
        });
    }

    /** For a snapshot, which reads or fills it. */
    Map<Long, ProducerStateEntry> entries() {
        return byId;
    }

    List<OngoingTransactions.Ended> ended() {
        return transactions == null ? List.of() : transactions.ended();
    }

    /** Takes up the unstable transactions of producers that were read from a snapshot. */
    ProducerStateManager restored(List<OngoingTransactions.Ended> ended) {
        byId.values()
                .forEach(producer -> lastRestoredBoundary = Math.max(lastRestoredBoundary, producer.lastBoundary()));
        if (!ended.isEmpty()
                || byId.values().stream()
                        .anyMatch(producer -> producer.transactionStart() != ProducerStateEntry.NO_TRANSACTION)) {
            transactions = new OngoingTransactions(byId, ended);
        }
        return this;
    }

    private OngoingTransactions transactions() {
        if (transactions == null) {
            transactions = new OngoingTransactions(byId, List.of());
        }
        return transactions;
    }
}
