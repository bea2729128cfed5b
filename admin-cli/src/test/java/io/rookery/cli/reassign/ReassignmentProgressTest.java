package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.toClient;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReassignmentProgressTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final PlannedReassignment REASSIGNMENT =
            new PlannedReassignment(ORDERS, List.of(1), List.of(2), 1000);
    private static final Duration LATE = ReassignmentProgress.PATIENCE;

    private final ReassignmentProgress progress = new ReassignmentProgress(List.of(REASSIGNMENT));

    @BeforeEach
    void begin() {
        progress.begin(List.of(REASSIGNMENT));
        progress.update(copying(1000, 100), Duration.ZERO);
    }

    @Test
    void tellsBytesRateAndTimeLeft() {
        assertThat(progress.summary()).isEqualTo("0 of 1 reassignment done, 100 B of 1000 B copied");

        assertThat(obstacles(copying(1000, 300), Duration.ofSeconds(20))).isEmpty();

        assertThat(progress.summary())
                .isEqualTo("0 of 1 reassignment done, 300 B of 1000 B copied, 10 B/s, 0:01:10 left");
    }

    @Test
    void aPartitionThatGrowsRaisesTheTotal() {
        progress.update(copying(1020, 110), Duration.ofSeconds(1));

        assertThat(progress.summary()).isEqualTo("0 of 1 reassignment done, 110 B of 1020 B copied");
    }

    @Test
    void aStallIsToldApartFromACopyThatCannotKeepUp() {
        assertThat(obstacles(copying(1000, 100), LATE.minusSeconds(1))).isEmpty();
        assertThat(obstacles(copying(1000, 100), LATE))
                .singleElement()
                .asString()
                .contains("copy nothing: 2");
        assertThat(obstacles(copying(5000, 900), LATE))
                .singleElement()
                .asString()
                .contains("higher --throttle");
    }

    @Test
    void aBrokerThatIsDownIsNamedAtOnce() {
        ProgressSample copying = copying(1000, 100);
        var offline = new DescribedPartition(toClient(ORDERS), Optional.empty(), List.of(2, 1), List.of(1));

        assertThat(obstacles(
                        new ProgressSample(Set.of(ORDERS), copying.partitions(), Set.of(1), copying.sizes()),
                        Duration.ZERO))
                .containsExactly("Waiting for orders-0: broker 2 is down. Start it, or drain it too.");
        assertThat(obstacles(
                        new ProgressSample(Set.of(ORDERS), Map.of(ORDERS, offline), Set.of(2), copying.sizes()),
                        Duration.ZERO))
                .containsExactly(
                        "Waiting for orders-0: there is no leader to copy from. Start one of these brokers: 1.");
    }

    @Test
    void aReassignmentIsDoneOnlyOnceItsReplicasAreTheTarget() {
        progress.update(settledOn(1), Duration.ZERO);
        assertThat(progress.active()).containsExactly(REASSIGNMENT);

        progress.update(settledOn(2), LATE);
        assertThat(progress.summary()).startsWith("1 of 1 reassignment done, 1000 B of 1000 B");
        assertThat(progress.abandoned()).isEmpty();
    }

    @Test
    void aReassignmentThatSomebodyCancelledIsGivenUp() {
        progress.update(settledOn(1), Duration.ZERO);
        progress.update(settledOn(1), LATE);

        assertThat(progress.active()).isEmpty();
        assertThat(progress.abandoned()).containsExactly(REASSIGNMENT);
    }

    private List<String> obstacles(ProgressSample sample, Duration now) {
        progress.update(sample, now);
        return progress.obstacles(sample, now);
    }

    private static ProgressSample copying(long size, long copied) {
        var state = new DescribedPartition(toClient(ORDERS), Optional.of(1), List.of(2, 1), List.of(1));
        return new ProgressSample(
                Set.of(ORDERS),
                Map.of(ORDERS, state),
                Set.of(1, 2),
                new ReplicaSizes(
                        Map.of(1, Map.of(toClient(ORDERS), size), 2, Map.of(toClient(ORDERS), copied)), Map.of()));
    }

    private static ProgressSample settledOn(int broker) {
        var state = new DescribedPartition(toClient(ORDERS), Optional.of(broker), List.of(broker), List.of(broker));
        return new ProgressSample(Set.of(), Map.of(ORDERS, state), Set.of(1, 2), new ReplicaSizes(Map.of(), Map.of()));
    }
}
