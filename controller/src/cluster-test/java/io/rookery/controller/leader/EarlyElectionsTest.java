package io.rookery.controller.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EarlyElectionsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1)
            .with("rookery.controller.election.batch.size", 1)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void aNewControllerReplacesDeadLeadersBeforeItStoresAnythingElse() {
        TopicPartition followed = client.create("a", List.of(2, 1, 3));
        TopicPartition led = client.create("b", List.of(1, 2, 3));
        assertThat(client.controller()).isEqualTo(1);

        cluster.kill(1);
        while (cluster.leader(led) == 1) {
            cluster.simulation.runTasks(1);
        }

        assertThat(cluster.isr(followed)).contains(1);
        cluster.awaitIsr(followed, 2, 3);
        assertThat(client.produce(2, led, SimulatedClient.ALL, "served")).isEqualTo("NONE@0");
    }

    @ParameterizedTest(name = "broker {0} dies, and broker 1 is the controller")
    @ValueSource(ints = {1, 3})
    void aBusyPartitionIsWritableBeforeAnIdleOneHasALeader(int dead) {
        int other = 4 - dead;
        TopicPartition idle = client.create("a", List.of(dead, 2, other));
        TopicPartition busy = client.create("b", List.of(2, dead, other));
        client.produce(dead, idle, SimulatedClient.ALL, "long ago");
        cluster.simulation.runFor(60_000);
        client.produce(2, busy, SimulatedClient.ALL, "just now");
        int epoch = cluster.metrics(2).replicas().get(busy).term().epoch();

        cluster.kill(dead);
        while (cluster.metrics(2).replicas().get(busy).term().epoch() == epoch) {
            cluster.simulation.runTasks(1);
        }

        assertThat(cluster.isr(busy)).containsExactlyInAnyOrder(2, other);
        assertThat(cluster.leader(idle)).isEqualTo(dead);
        assertThat(client.produce(2, busy, SimulatedClient.ALL, "served")).isEqualTo("NONE@1");
        cluster.awaitLeader(idle, 2);
    }

    @Test
    void aBrokerWhoseWorkersAreAllBusyStillTakesTheLead() {
        TopicPartition first = client.create("a", List.of(3, 2, 1));
        client.create("b", List.of(3, 2, 1));
        cluster.threads(2).workers().block();

        cluster.kill(3);
        cluster.simulation.runFor(5000);

        assertThat(cluster.leader(first)).isEqualTo(2);
        assertThat(client.produce(2, first, SimulatedClient.ALL, "served")).isEqualTo("NONE@0");
    }

    @Test
    void aPreviewShowsNoPartOfATopicThatTheBrokerHasMissed() {
        var cache = new MetadataCache();
        var known = new UpdateMetadataRequest.Topic(
                "known", new Uuid(1, 1), List.of(UpdateMetadataRequest.Partition.DEFAULT));
        var missed = new UpdateMetadataRequest.Topic(
                "missed", new Uuid(2, 2), List.of(UpdateMetadataRequest.Partition.DEFAULT));
        var update = UpdateMetadataRequest.builder().liveBrokers(List.of(UpdateMetadataRequest.Broker.DEFAULT));

        cache.update(update.topicStates(List.of(known)).isPreview(true).build());
        assertThat(cache.snapshot().brokers()).isEmpty();

        cache.update(update.isPreview(false).build());
        cache.update(update.topicStates(List.of(known, missed)).isPreview(true).build());
        assertThat(cache.snapshot().topics()).containsOnlyKeys("known");
    }
}
