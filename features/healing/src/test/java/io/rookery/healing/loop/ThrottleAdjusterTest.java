package io.rookery.healing.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.healing.PartitionFacts;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ThrottleAdjusterTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final long MIB = 1 << 20;

    private final ThrottleAdjuster adjuster = new ThrottleAdjuster();
    private long throttle = 100;
    private long nowMillis;

    @Test
    void aCopyThatComesCloserKeepsItsThrottle() {
        for (long left = 100; left > 0; left--) {
            assertThat(afterPatience(left * MIB, 100)).isEqualTo(100);
        }
    }

    @Test
    void aCopyThatProducersOutrunGetsMoreAndThenAllItCanTake() {
        assertThat(LongStream.range(0, 6).map(step -> afterPatience((10 + step) * MIB, 100)))
                .containsExactly(100L, 200L, 400L, 800L, 0L, 0L);
    }

    @Test
    void aChangedSettingReplacesWhateverThrottleACopyHas() {
        afterPatience(MIB, 100);
        assertThat(afterPatience(MIB, 100)).isEqualTo(200);
        assertThat(afterPatience(MIB, 50)).isEqualTo(50);
    }

    private long afterPatience(long bytesLeft, long setting) {
        nowMillis += ThrottleAdjuster.PATIENCE_MILLIS;
        var assignment =
                new ReplicaAssignment(List.of(1, 2), List.of(2), List.of(), false, ReassignmentOwner.REBUILD, throttle);
        var partition = new PartitionFacts(ORDERS, Uuid.ZERO, assignment, 1, List.of(1), Set.of(1), List.of());
        var disks = new DiskFacts(Map.of(1, List.of(new DiskFacts.Directory(0, 0, false, Map.of(ORDERS, bytesLeft)))));
        adjuster.adjust(List.of(partition), disks, setting, nowMillis)
                .forEach(change -> throttle = change.reassignment().throttle());
        return throttle;
    }
}
