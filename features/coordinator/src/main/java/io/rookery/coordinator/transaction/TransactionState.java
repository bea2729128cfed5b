package io.rookery.coordinator.transaction;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.TopicPartition;
import java.util.Collection;
import java.util.Collections;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * What the log says of a transactional id.
 *
 * @param previous what the id's holder was before its epoch last rose, until it shows that it knows; NONE if the rise
 *     was to fence it
 * @param epochPerTransaction whether this transaction follows version 2
 */
record TransactionState(
        ProducerIdAndEpoch producer,
        ProducerIdAndEpoch previous,
        int timeoutMillis,
        TransactionStatus status,
        NavigableSet<TopicPartition> partitions,
        long updatedMillis,
        long startedMillis,
        boolean epochPerTransaction) {
    static final long NOT_STARTED = -1;

    static TransactionState empty(
            ProducerIdAndEpoch producer, ProducerIdAndEpoch previous, int timeoutMillis, long nowMillis) {
        return new TransactionState(
                producer,
                previous,
                timeoutMillis,
                TransactionStatus.EMPTY,
                Collections.emptyNavigableSet(),
                nowMillis,
                NOT_STARTED,
                false);
    }

    /** No producer gets the last epoch, so that there is always one left to fence it with. */
    static boolean isUsable(int epoch) {
        return epoch < Short.MAX_VALUE;
    }

    /** Whether this producer's last transaction was aborted past its time-out, and nothing has happened since. */
    boolean hasTimedOut(ProducerIdAndEpoch requester) {
        return requester.equals(previous) && status.isDecidedAs(false) && ageMillis() > timeoutMillis;
    }

    /** The transaction's age at its last change. */
    long ageMillis() {
        return updatedMillis - startedMillis;
    }

    ProducerIdAndEpoch raised() {
        return new ProducerIdAndEpoch(producer.id(), (short) Math.min(producer.epoch() + 1, Short.MAX_VALUE));
    }

    TransactionState adding(Collection<TopicPartition> more, boolean version2, long nowMillis) {
        boolean begun = status == TransactionStatus.ONGOING;
        NavigableSet<TopicPartition> all = begun ? new TreeSet<>(partitions) : new TreeSet<>();
        all.addAll(more);
        return new TransactionState(
                producer,
                ProducerIdAndEpoch.NONE,
                timeoutMillis,
                TransactionStatus.ONGOING,
                all,
                nowMillis,
                begun ? startedMillis : nowMillis,
                version2);
    }

    TransactionState ending(boolean commit, boolean version2, long nowMillis) {
        boolean begun = status == TransactionStatus.ONGOING;
        return new TransactionState(
                producer,
                previous,
                timeoutMillis,
                commit ? TransactionStatus.PREPARE_COMMIT : TransactionStatus.PREPARE_ABORT,
                begun ? partitions : Collections.emptyNavigableSet(),
                nowMillis,
                begun ? startedMillis : nowMillis,
                version2);
    }

    /** The markers get a higher epoch, so partitions refuse whatever the producer still sends. */
    TransactionState fencing(ProducerIdAndEpoch mayGoOn, long nowMillis) {
        return ending(false, epochPerTransaction, nowMillis).heldBy(raised(), mayGoOn);
    }

    TransactionState completed(long nowMillis) {
        return new TransactionState(
                producer,
                previous,
                timeoutMillis,
                status == TransactionStatus.PREPARE_COMMIT
                        ? TransactionStatus.COMPLETE_COMMIT
                        : TransactionStatus.COMPLETE_ABORT,
                Collections.emptyNavigableSet(),
                nowMillis,
                startedMillis,
                epochPerTransaction);
    }

    TransactionState heldBy(ProducerIdAndEpoch next, ProducerIdAndEpoch before) {
        return new TransactionState(
                next, before, timeoutMillis, status, partitions, updatedMillis, startedMillis, epochPerTransaction);
    }
}
