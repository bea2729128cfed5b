package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.toClient;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.healing.balance.LoadReports;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LoadReaderTest {
    private static final TopicPartition GROWING = new TopicPartition("t", 0);
    private static final TopicPartition TRIMMED = new TopicPartition("t", 1);
    private static final TopicPartition FOLLOWED = new TopicPartition("t", 2);

    @Test
    void onKafkaTheGrowthOfALeadersLogStandsForItsBytesIn() {
        LoadReports first = look(0, 1000, 9000, 0);
        LoadReports second = look(10_000, 6000, 100, 7000);

        assertThat(second.trafficSince(first)).isEqualTo(Map.of(GROWING, new Traffic(500, 0), TRIMMED, Traffic.NONE));
    }

    private static LoadReports look(long millis, long growing, long trimmed, long followed) {
        var sizes = new ReplicaSizes(
                Map.of(1, Map.of(toClient(GROWING), growing, toClient(TRIMMED), trimmed, toClient(FOLLOWED), followed)),
                Map.of());
        return new LoadReports(Map.of(
                1,
                LoadReader.fromSizes(
                        1, List.of(ledBy(1, GROWING), ledBy(1, TRIMMED), ledBy(2, FOLLOWED)), sizes, millis)));
    }

    private static DescribedPartition ledBy(int leader, TopicPartition id) {
        return new DescribedPartition(toClient(id), Optional.of(leader), List.of(1, 2), List.of(1, 2));
    }
}
