package io.rookery.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A broker whose settings name no directory. Its disk is simulated, the home folder and /tmp included. */
class NoLogDirsTest {
    private static final Path OWN = Path.of(System.getProperty("user.home"), "rookery-data");

    private final SimulatedCluster cluster = new SimulatedCluster(1);

    @Test
    void aNewBrokerKeepsItsDataInTheHomeFolderAndFindsItAgain() throws IOException {
        TopicPartition orders = writeAndStop(cluster.without("log.dirs"));

        cluster.start(1).awaitLeader(orders, 1);

        assertThat(cluster.newClient().read(1, orders)).containsExactly("kept");
        assertThat(cluster.disk(1).list(OWN)).contains("orders-0");
        assertThat(cluster.disk(1).status(Path.of("/tmp/kafka-logs"))).isEmpty();
        assertThat(new ConfigClient(cluster).value(1, "broker 1 log.dir")).isEqualTo(OWN + " DEFAULT");
    }

    @Test
    void oneWhoseDataIsInKafkasFolderKeepsWorking() {
        TopicPartition orders = writeAndStop(cluster.with("log.dirs", "/tmp/kafka-logs"));

        cluster.without("log.dirs").start(1).awaitLeader(orders, 1);

        assertThat(cluster.newClient().read(1, orders)).containsExactly("kept");
    }

    @Test
    void oneWhoseDataIsElsewhereStartsEmptyOnlyOnTheOperatorsWord() {
        TopicPartition orders = writeAndStop(cluster.with("log.dirs", "/home/other/rookery-data"));
        cluster.without("log.dirs").start(2);

        assertThatThrownBy(() -> cluster.start(1)).hasStackTraceContaining("the cluster has replicas on broker 1");
        cluster.exit(1);

        cluster.with("log.dirs", OWN).start(1).awaitLeader(orders, 1);
    }

    @Test
    void soDoesOneWhoseIdWasGenerated() {
        cluster.with(1, "broker.id", -1).start(1);
        var admin = new ControllerClient(cluster.newClient(), 1);
        assertThat(admin.create(ControllerClient.topic("orders", 1, 1))).isEqualTo("NONE");
        cluster.stop(1);

        assertThatThrownBy(() -> cluster.without("log.dirs").start(1))
                .hasStackTraceContaining("the cluster has replicas on broker 1001");
    }

    private static TopicPartition writeAndStop(SimulatedCluster cluster) {
        SimulatedClient client = cluster.start(1).newClient();
        TopicPartition orders = client.create("orders", List.of(1));
        assertThat(client.produce(1, orders, SimulatedClient.ALL, "kept")).isEqualTo("NONE@0");
        cluster.stop(1);
        return orders;
    }
}
