package io.rookery.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverWaitsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(3).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void firstAnswerAfterACrashNamesTheNewLeader(int victim) {
        client.create("orders", List.of(victim, 3, 3 - victim));
        long began = crash(victim);

        assertThat(leaderOf("orders")).isEqualTo(3);
        assertThat(now() - began).isLessThan(300);
    }

    @Test
    void busyWorkersDoNotProlongTheWait() {
        client.create("orders", List.of(2, 3, 1));
        long began = crash(2);
        cluster.threads(3).workers().block();

        assertThat(leaderOf("orders")).isEqualTo(3);
        assertThat(now() - began).isLessThan(300);
    }

    @Test
    void otherTopicsAndTheWholeListAreAnsweredAtOnce() {
        client.create("orders", List.of(2, 3, 1));
        client.create("other", List.of(1, 2, 3));
        long began = crash(2);

        assertThat(leaderOf("other")).isEqualTo(1);
        assertThat(client.metadata(3).topics()).hasSize(2);
        assertThat(now() - began).isLessThan(50);
    }

    @Test
    void withoutZooKeeperEachWaitIsBriefAndTheyEnd() {
        client.create("orders", List.of(2, 3, 1));
        List.of(1, 3).forEach(broker -> cluster.session(broker).cutOff());
        long began = crash(2);

        assertThat(leaderOf("orders")).isEqualTo(2);
        assertThat(now() - began).isBetween(500L, 550L);

        cluster.simulation.runFor(2000);
        began = now();
        assertThat(leaderOf("orders")).isEqualTo(2);
        assertThat(now() - began).isLessThan(50);
    }

    private long crash(int broker) {
        cluster.simulation.runFor(1000);
        cluster.kill(broker);
        cluster.simulation.runFor(20);
        return now();
    }

    private int leaderOf(String topic) {
        var request = MetadataRequest.builder()
                .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, topic)))
                .build();
        return client.call(3, request).topics().get(0).partitions().get(0).leaderId();
    }

    private long now() {
        return cluster.simulation.monotonicMillis();
    }
}
