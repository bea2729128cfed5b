package io.rookery.healing.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.HealingState;
import io.rookery.registry.cluster.LiveBroker;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HealingRoundTest {
    @Test
    void nothingStartsBesideAKafkaBroker() {
        var kafka = new LiveBroker(new BrokerInfo(7, List.of(), Optional.empty(), Optional.empty()), 1);
        var cluster = new ClusterFacts(1, Map.of(7, kafka), Set.of(), HealingState.INITIAL, List.of());

        assertThat(HealingRound.obstacleIn(cluster, false)).get().asString().contains("The brokers [7] run Kafka");
    }
}
