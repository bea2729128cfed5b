package io.rookery.it;

import static io.rookery.it.harness.Machines.ZOOKEEPER;
import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.Namespaces;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import io.rookery.it.harness.ZooKeeperProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A client writes all the while that the kernel drops packets between real processes. Nothing acknowledged is lost. */
class NamespacesIT {
    private static final String TOPIC = "ledger";
    // Long enough that an eviction comes first.
    private static final Duration SESSION = Duration.ofSeconds(8);

    private static final Duration PROMISED_WAIT = Duration.ofSeconds(5);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Namespaces network;
    private ProcessCluster cluster;
    private SteadyWriter writer;

    @Test
    void everyAcknowledgedRecordIsReadOnceAndInOrder() throws IOException {
        try (var namespaces = new Namespaces()) {
            network = namespaces;
            network.create(BROKERS);
            try (var processes = new ProcessCluster(folder, SESSION, network, 3)) {
                cluster = processes;
                cluster.configure(id -> "rookery.handover.recovery.ms=0\n");
                cluster.start();
                cluster.createTopic(TOPIC);
                writeThroughFaults();
            }
        }
    }

    private void writeThroughFaults() throws IOException {
        try (var steady = new SteadyWriter(cluster.bootstrapServers(), TOPIC, BROKERS.size())) {
            writer = steady;
            writer.awaitProgress();
            int leader = cluster.aLeaderOf(TOPIC);
            handsOverInTime(leader, () -> network.cut(leader, peersOf(leader)));
            int firstController = cluster.controller();
            handsOverInTime(firstController, () -> network.cut(firstController, peersOf(firstController)));
            int choked = cluster.aLeaderOf(TOPIC);
            handsOverInTime(choked, () -> network.choke(choked, peersOf(choked)));
            assertThat(cluster.timesLogged("gives up its leaderships"))
                    .as("one for each fault")
                    .isEqualTo(3);
            cutFromZooKeeper(cluster.aLeaderOf(TOPIC));
            cutFromEverything(cluster.aLeaderOf(TOPIC));
            int controller = cluster.controller();
            cutFromEverything(controller);
            assertThat(cluster.controller()).isNotEqualTo(controller);
            loseTheLeadingZooKeeperServer();
            Audit.verify(cluster, TOPIC, writer.finish());
        }
    }

    private void handsOverInTime(int leader, ProcessCluster.Fault fault) throws IOException {
        writer.takeLongestWait();
        cluster.awaitLogged("Broker " + leader + " has handed over", fault);
        writer.awaitProgress();
        Duration wait = writer.takeLongestWait();
        System.out.printf("Writes waited %d ms for broker %d to hand over%n", wait.toMillis(), leader);
        assertThat(wait).isLessThan(PROMISED_WAIT);
        heal(leader);
        assertThat(cluster.timesLogged("Evicted broker")).isZero();
    }

    // It answers probes, so only the end of its session removes it.
    private void cutFromZooKeeper(int leader) throws IOException {
        cluster.awaitLogged("Broker " + leader + " has left", () -> network.cut(leader, IntStream.of(ZOOKEEPER)));
        writer.awaitProgress();
        heal(leader);
    }

    private void cutFromEverything(int broker) throws IOException {
        cluster.awaitLogged(
                "Evicted broker " + broker,
                () -> network.cut(broker, IntStream.concat(peersOf(broker), IntStream.of(ZOOKEEPER))));
        writer.awaitProgress();
        heal(broker);
    }

    private void loseTheLeadingZooKeeperServer() {
        cluster.waitFor("the end of ZooKeeper's leader").until(() -> {
            for (ZooKeeperProcess server : cluster.zooKeepers()) {
                if (server.leads()) {
                    server.kill();
                    return true;
                }
            }
            return false;
        });
        writer.awaitProgress();
        cluster.createTopic("afterwards");
    }

    private void heal(int broker) throws IOException {
        network.heal(broker);
        cluster.awaitEveryBrokerLeading(TOPIC);
        writer.awaitProgress();
    }

    private static IntStream peersOf(int broker) {
        return BROKERS.stream().mapToInt(Integer::intValue).filter(id -> id != broker);
    }
}
