package io.rookery.cli.stray;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.message.DescribeLogDirsResponse;
import java.util.List;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;

class RestorePlanTest {
    private static final List<Integer> BROKERS = List.of(1, 2, 3);

    @Test
    void bestCopyComesFirstAndOtherBrokersFillUp() {
        var plan = RestorePlan.of(
                List.of(
                        stray(1, 0, "unassigned", 3, 90),
                        stray(3, 0, "unassigned", 4, 80),
                        stray(2, 2, "unassigned", 0, 5)),
                BROKERS);

        assertThat(plan.replicas()).containsExactly(List.of(3, 1), List.of(2, 3), List.of(2, 3));
        assertThat(plan.empty()).containsExactly(1);
    }

    @Test
    void wholeLogIsPreferredToAnEndThatGoesFurther() {
        Stray whole = stray(1, 0, "unassigned", 1, 10);

        assertThat(RestorePlan.of(List.of(stray(2, 0, "truncated", 2, 20), whole), BROKERS)
                        .copies())
                .containsExactly(whole);
    }

    @Test
    void brokerOffersOnlyItsBestCopy() {
        Stray longer = stray(1, 0, "truncated", 1, 20);

        assertThat(RestorePlan.of(List.of(stray(1, 0, "truncated", 1, 10), longer), BROKERS)
                        .copies())
                .containsExactly(longer);
    }

    @Test
    void damageCannotBeRestored() {
        assertThatThrownBy(() -> RestorePlan.of(List.of(stray(1, 0, "damaged", -1, -1)), BROKERS))
                .hasMessageContaining("cannot be read");
    }

    private static Stray stray(int broker, int partition, String cause, int lastEpoch, long endOffset) {
        return new Stray(
                new Node(broker, "broker", 1),
                DescribeLogDirsResponse.StrayLog.builder()
                        .partition(partition)
                        .cause(cause)
                        .lastEpoch(lastEpoch)
                        .endOffset(endOffset)
                        .build());
    }
}
