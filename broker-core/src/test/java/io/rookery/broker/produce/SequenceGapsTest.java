package io.rookery.broker.produce;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.producer.SequenceGap;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.replica.LeaderEpochStart;
import io.rookery.runtime.Simulation;
import org.junit.jupiter.api.Test;

class SequenceGapsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final Simulation clock = new Simulation(1);
    private final SequenceGaps gaps = new SequenceGaps(clock);

    @Test
    void aGapMaySpanTheEndOfTheSequences() {
        gaps.refused(ORDERS, batch(9, Integer.MAX_VALUE));

        assertThat(awaitsRetry(9, Integer.MAX_VALUE, 0)).isTrue();
        assertThat(awaitsRetry(9, 1, 2)).isFalse();
    }

    @Test
    void aRefusalThatAFloodHasDisplacedIsAssumedForAWhile() {
        gaps.refused(ORDERS, batch(9, 5));
        RecordBatch other = batch(10, 0);
        for (int partition = 0; partition < SequenceGaps.MAX_PRODUCERS; partition++) {
            gaps.refused(new TopicPartition("absent", partition), other);
        }

        assertThat(awaitsRetry(9, 5, 6)).isTrue();
        clock.runFor(SequenceGaps.IN_FLIGHT_MILLIS);
        assertThat(awaitsRetry(9, 5, 6)).isFalse();
    }

    private boolean awaitsRetry(long producerId, int expected, int sequence) {
        return gaps.awaitsRetry(
                ORDERS,
                batch(producerId, sequence),
                new SequenceGap(expected, 4, false),
                0,
                new LeaderEpochStart(0, 0));
    }

    private static RecordBatch batch(long producerId, int sequence) {
        return RecordBatch.first(TestBatches.idempotent(producerId, 0, sequence, "v"));
    }
}
