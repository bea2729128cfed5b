package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static io.rookery.it.harness.ProcessCluster.SHORT_SESSION;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A client writes all the while that broker processes are killed, frozen and stopped. Nothing acknowledged is lost. */
class FaultsIT {
    private static final String TOPIC = "ledger";
    private static final int ENDED_BY_SIGTERM = 143;
    private static final Duration LONG_SESSION = Duration.ofSeconds(20);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private ProcessCluster cluster;
    private SteadyWriter writer;

    @AfterEach
    void stopEverything() {
        cluster.close();
        if (writer != null) {
            writer.close();
        }
    }

    @Test
    void aLeaderIsKilled() throws IOException {
        startWriting(SHORT_SESSION);
        int victim = aLeader();

        cluster.kill(victim);
        writer.awaitProgress();
        cluster.start(victim);

        assertNothingIsLost();
    }

    @Test
    void theControllerIsKilled() throws IOException {
        startWriting(SHORT_SESSION);
        int victim = cluster.controller();

        cluster.kill(victim);
        writer.awaitProgress();
        assertThat(cluster.controller()).isNotEqualTo(victim);
        cluster.start(victim);

        assertNothingIsLost();
    }

    @Test
    void allBrokersAreKilledAndStartAgainAtOnce() throws IOException {
        startWriting(SHORT_SESSION);
        BROKERS.forEach(cluster::kill);
        for (int id : BROKERS) {
            cluster.start(id);
        }

        assertNothingIsLost();
    }

    @Test
    void aLeaderIsFrozenPastItsSession() throws IOException {
        startWriting(SHORT_SESSION);
        freezeUntilReplaced(aLeader());

        assertNothingIsLost();
    }

    @Test
    void theControllerIsFrozenPastItsSession() throws IOException {
        startWriting(SHORT_SESSION);
        freezeUntilReplaced(cluster.controller());

        assertNothingIsLost();
    }

    @Test
    void zooKeeperRestartsWithinASession() throws IOException {
        startWriting(LONG_SESSION);
        cluster.zooKeeper().kill();
        cluster.zooKeeper().start();

        assertTheControllerStillWorks();
        assertNothingIsLost();
    }

    @Test
    void zooKeeperIsAwayForLongerThanASession() throws IOException {
        startWriting(SHORT_SESSION);
        cluster.zooKeeper().kill();
        cluster.waitFor("the brokers to outlive their sessions")
                .during(SHORT_SESSION.multipliedBy(2))
                .untilAsserted(cluster::assertNoBrokerHasExited);
        cluster.zooKeeper().start();

        assertTheControllerStillWorks();
        assertNothingIsLost();
    }

    @Test
    void everyBrokerInTurnIsStoppedAndStarted() throws IOException {
        startWriting(LONG_SESSION);
        for (int id : BROKERS) {
            Child stopped = cluster.stop(id);

            assertThat(stopped.exitCode()).isEqualTo(ENDED_BY_SIGTERM);
            assertThat(stopped.errors()).doesNotContain("ERROR").contains("has stopped");
            assertThat(cluster.logDirectory(id).resolve(".kafka_cleanshutdown")).exists();
            writer.awaitProgress();
            cluster.start(id);
            awaitAllInSync();
        }

        assertNothingIsLost();
    }

    private void startWriting(Duration session) throws IOException {
        cluster = new ProcessCluster(folder, session);
        cluster.start();
        cluster.createTopic(TOPIC);
        writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, BROKERS.size());
        writer.awaitProgress();
    }

    /** Not the controller, unless earlier failovers have left it leading every partition. */
    private int aLeader() {
        int controller = cluster.controller();
        return cluster.waitFor("a leader")
                .until(
                        () -> cluster.partitions(TOPIC).stream()
                                .map(partition -> partition.leader().id())
                                .filter(id -> id != controller)
                                .findFirst()
                                .orElse(controller),
                        BROKERS::contains);
    }

    private void freezeUntilReplaced(int victim) throws IOException {
        cluster.signal(victim, "STOP");
        cluster.waitFor("the frozen broker to be dropped")
                .until(() -> !cluster.liveBrokers().contains(victim));
        writer.awaitProgress();
        cluster.signal(victim, "CONT");
    }

    private void assertTheControllerStillWorks() throws IOException {
        cluster.createTopic("afterwards");
        awaitAllInSync();
        int victim = aLeader();
        cluster.stop(victim);
        writer.awaitProgress();
        cluster.start(victim);
    }

    private void awaitAllInSync() {
        cluster.waitFor("all replicas in sync").until(() -> cluster.isInSync(TOPIC));
    }

    private void assertNothingIsLost() {
        awaitAllInSync();
        writer.awaitProgress();
        Audit.verify(cluster, TOPIC, writer.finish());
    }
}
