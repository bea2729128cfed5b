package io.rookery.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ThrottledReplicasTest {
    @Test
    void anEntryNamesAPartitionAndThenABroker() {
        var throttled = ThrottledReplicas.of(List.of("1:2"));

        assertThat(throttled.contains(1, 2)).isTrue();
        assertThat(throttled.contains(2, 1)).isFalse();
    }

    @Test
    void leadingZerosDoNotCount() {
        assertThat(ThrottledReplicas.of(List.of("00:0100")).contains(0, 100)).isTrue();
    }

    @Test
    void aStarIsAllAndAnEmptyListIsNone() {
        assertThat(ThrottledReplicas.of(List.of("*")).contains(7, 3)).isTrue();
        assertThat(ThrottledReplicas.of(List.of()).contains(7, 3)).isFalse();
    }
}
