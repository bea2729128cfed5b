package io.rookery.broker.produce;

import static io.rookery.protocol.records.RecordBatch.sequencePrecedes;

import io.rookery.log.producer.SequenceGap;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.LeaderEpochStart;
import io.rookery.runtime.Clock;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells a gap in a producer's sequence that its retries will fill from one that stays. The log's own answer does harm
 * in the first case. On OUT_OF_ORDER_SEQUENCE_NUMBER, librdkafka takes a new epoch and repeats what other partitions
 * have stored. And if the log accepts the batch, as it does from a producer that it does not know, librdkafka reports
 * the missing one as delivered.
 *
 * <p>A producer resends its oldest batch first. So one that keeps starting beyond the gap has nothing to fill it with,
 * and gets the log's answer after all.
 */
final class SequenceGaps {
    static final int MAX_PRODUCERS = 20_000;

    /** Far beyond any client's request time-out, after which it starts again from its oldest batch. */
    static final long IN_FLIGHT_MILLIS = 300_000;

    // Late copies from a closed connection look like rounds too, so it takes several to earn an error.
    private static final int ROUNDS_BEFORE_ERROR = 3;
    private static final int ROUNDS_BEFORE_ACCEPTANCE = 1;
    // Twice what a producer may have in flight. One that never resends thus runs out of rounds too.
    private static final int MAX_BATCHES_IN_ROUND = 10;
    private static final int NO_SEQUENCE = -1;

    private record Key(TopicPartition partition, long producerId, short producerEpoch) {
        static Key of(TopicPartition partition, RecordBatch batch) {
            return new Key(partition, batch.producerId(), batch.producerEpoch());
        }
    }

    private final Clock clock;
    // In order of use.
    private final Map<Key, Attempts> attempts = new LinkedHashMap<>(16, 0.75f, true);
    private long incompleteUntilMillis;

    public SequenceGaps(Clock clock) {
        this.clock = clock;
    }

    /** Notes a batch that the producer will send again, and that was not refused for a gap. */
    synchronized void refused(TopicPartition partition, RecordBatch batch) {
        if (partition.topic().length() <= TopicNames.MAX_LENGTH) {
            touch(Key.of(partition, batch)).refused(batch.baseSequence());
        }
    }

    /** Whether the batch must be sent again, behind those that are missing. */
    synchronized boolean awaitsRetry(
            TopicPartition partition, RecordBatch batch, SequenceGap gap, int leaderEpoch, LeaderEpochStart termStart) {
        Key key = Key.of(partition, batch);
        Attempts known = attempts.get(key);
        if (!wasRefusedHere(known, batch, gap) && !mayPredateTerm(gap, leaderEpoch, termStart)) {
            return false;
        }
        int round = touch(key).roundOf(batch.baseSequence(), gap.expected(), leaderEpoch);
        return round <= (gap.isTolerated() ? ROUNDS_BEFORE_ACCEPTANCE : ROUNDS_BEFORE_ERROR);
    }

    private boolean wasRefusedHere(@Nullable Attempts known, RecordBatch batch, SequenceGap gap) {
        return (known != null && known.hasRefusalIn(gap, batch.baseSequence()))
                || clock.monotonicMillis() < incompleteUntilMillis;
    }

    /** An earlier leader may have refused the missing batch, or appended it without this broker getting a copy. */
    private boolean mayPredateTerm(SequenceGap gap, int leaderEpoch, LeaderEpochStart termStart) {
        boolean hadPredecessor = leaderEpoch > 0 || termStart.offset() > 0;
        // A producer that has expired is spared the retry once nothing from before the leader epoch can be in flight.
        return hadPredecessor
                && gap.lastOffset() < termStart.offset()
                && (!gap.isTolerated() || clock.monotonicMillis() - termStart.millis() < IN_FLIGHT_MILLIS);
    }

    private Attempts touch(Key key) {
        Attempts used = attempts.computeIfAbsent(key, absent -> new Attempts());
        used.usedMillis = clock.monotonicMillis();
        if (attempts.size() > MAX_PRODUCERS) {
            Iterator<Attempts> eldest = attempts.values().iterator();
            incompleteUntilMillis = Math.max(incompleteUntilMillis, eldest.next().usedMillis + IN_FLIGHT_MILLIS);
            eldest.remove();
        }
        return used;
    }

    /** One producer's failed batches for one partition. A round is one pass over the batches that it has in flight. */
    private static final class Attempts {
        private long usedMillis;
        private int oldestRefused = NO_SEQUENCE;
        private int newestRefused = NO_SEQUENCE;
        private int countedFor = NO_SEQUENCE;
        private int countedInEpoch;
        private int round;
        private int batchesInRound;
        private int lastInRound;

        void refused(int sequence) {
            if (oldestRefused == NO_SEQUENCE || sequencePrecedes(sequence, oldestRefused)) {
                oldestRefused = sequence;
            }
            if (newestRefused == NO_SEQUENCE || sequencePrecedes(newestRefused, sequence)) {
                newestRefused = sequence;
            }
            countedFor = NO_SEQUENCE;
        }

        boolean hasRefusalIn(SequenceGap gap, int end) {
            return oldestRefused != NO_SEQUENCE
                    && sequencePrecedes(oldestRefused, end)
                    && (gap.isTolerated() || !sequencePrecedes(newestRefused, gap.expected()));
        }

        int roundOf(int sequence, int expected, int leaderEpoch) {
            if (expected != countedFor || leaderEpoch != countedInEpoch) {
                countedFor = expected;
                countedInEpoch = leaderEpoch;
                round = 0;
            }
            if (round == 0 || !sequencePrecedes(lastInRound, sequence) || batchesInRound == MAX_BATCHES_IN_ROUND) {
                round++;
                batchesInRound = 0;
            }
            batchesInRound++;
            lastInRound = sequence;
            return round;
        }
    }
}
