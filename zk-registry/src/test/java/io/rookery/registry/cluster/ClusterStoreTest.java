package io.rookery.registry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Uuid;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.Subscription;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.Stages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterStoreTest {
    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final MemoryRegistry registry = zooKeeper.connect();
    private final ClusterStore store = new ClusterStore(registry);

    @Test
    void readingWritesNothing() {
        assertThat(simulation.resultOf(store.readClusterId())).isEmpty();
        assertThat(simulation.resultOf(store.readFeatureSwitch())).isEqualTo(FeatureSwitch.OFF);
        assertThat(zooKeeper.children("/")).isEmpty();
    }

    @Test
    void brokersThatStartTogetherFoundOneClusterWithTheSwitchOn() {
        registry.loseNextReply("/cluster");
        var other = new ClusterStore(zooKeeper.connect());

        List<String> ids = simulation.resultOf(Stages.all(List.of(
                store.createBasePaths().thenCompose(done -> store.found(new Uuid(1, 1))),
                other.createBasePaths().thenCompose(done -> other.found(new Uuid(2, 2))))));

        assertThat(ids.get(0)).isEqualTo(ids.get(1));
        assertThat(zooKeeper.text("/cluster/id")).contains("{\"version\":\"1\",\"id\":\"" + ids.get(0) + "\"}");
        assertThat(zooKeeper.text("/rookery/features")).contains("{\"version\":1,\"enabled\":true,\"epoch\":1}");
    }

    @Test
    void switchStaysOffInAClusterThatKafkaFounded() {
        zooKeeper.put("/cluster/id", "{\"version\":\"1\",\"id\":\"kafka\"}");

        assertThat(simulation.resultOf(store.found(new Uuid(1, 1)))).isEqualTo("kafka");
        assertThat(simulation.resultOf(store.readFeatureSwitch())).isEqualTo(FeatureSwitch.OFF);
    }

    @Test
    void watchesOutliveTheSessionUntilCancelled() {
        Deque<FeatureSwitch> switches = new ArrayDeque<>();
        Subscription watch = simulation.resultOf(store.watchFeatureSwitch(switches::push));
        assertThat(switches).containsExactly(FeatureSwitch.OFF);

        registry.expireSession();
        zooKeeper.put("/rookery/features", "{\"version\":1,\"enabled\":true,\"epoch\":3}");
        simulation.runReady();
        watch.cancel();
        zooKeeper.put("/rookery/features", "{\"version\":1,\"enabled\":true,\"epoch\":4}");
        simulation.runReady();

        assertThat(switches.peek()).isEqualTo(new FeatureSwitch(true, 3));
    }

    @Test
    void brokenNodeIsNamedInOneLine() {
        zooKeeper.put("/cluster/id", "{\n");

        assertThatThrownBy(() -> simulation.resultOf(store.readClusterId()))
                .cause()
                .hasMessageStartingWith("The znode /cluster/id cannot be read")
                .hasMessageNotContaining("\n");
    }
}
