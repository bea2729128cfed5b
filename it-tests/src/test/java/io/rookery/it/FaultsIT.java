package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * A client writes all the while that broker processes are killed, frozen and stopped. Nothing acknowledged is lost. The
 * cases share a cluster, and each has a topic of its own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FaultsIT {
    private static final int ENDED_BY_SIGTERM = 143;
    // Long enough that an eviction comes first.
    private static final Duration SESSION = Duration.ofSeconds(8);

    private ProcessCluster cluster;
    private SteadyWriter writer;
    private String topic;

    @BeforeAll
    void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        cluster = new ProcessCluster(folder, SESSION);
        cluster.start();
    }

    @BeforeEach
    void startWriting(TestInfo test) {
        topic = test.getTestMethod().orElseThrow().getName();
        cluster.createTopic(topic);
        writer = new SteadyWriter(cluster.bootstrapServers(), topic, BROKERS.size());
        writer.awaitProgress();
    }

    @AfterEach
    void stopWriting() {
        writer.close();
    }

    @AfterAll
    void stopCluster() {
        cluster.close();
    }

    @Test
    void aLeaderIsKilled() throws IOException {
        killUntilReplaced(cluster.aLeaderOf(topic));

        assertNothingIsLost();
    }

    @Test
    void theControllerIsKilled() throws IOException {
        int victim = cluster.controller();

        killUntilReplaced(victim);

        assertNothingIsLost();
        assertThat(cluster.controller()).isNotEqualTo(victim);
    }

    @Test
    void allBrokersAreKilledAndStartAgainAtOnce() throws IOException {
        BROKERS.forEach(cluster::kill);
        for (int id : BROKERS) {
            cluster.start(id);
        }

        assertNothingIsLost();
    }

    @Test
    void aLeaderIsFrozen() throws IOException {
        freezeUntilReplaced(cluster.aLeaderOf(topic));

        assertNothingIsLost();
    }

    @Test
    void theControllerIsFrozen() throws IOException {
        freezeUntilReplaced(cluster.controller());

        assertNothingIsLost();
    }

    @Test
    void zooKeeperRestartsWithinASession() throws IOException {
        cluster.zooKeeper().kill();
        cluster.zooKeeper().start();

        cluster.createTopic("after-a-restart");
        assertNothingIsLost();
    }

    @Test
    void zooKeeperIsAwayForLongerThanASession() throws IOException {
        long registrations = cluster.timesLogged("Registered as broker");

        cluster.awaitLogged("The ZooKeeper session timed out", cluster.zooKeeper()::kill);
        writer.awaitProgress();
        cluster.zooKeeper().start();

        cluster.createTopic("after-an-outage");
        assertNothingIsLost();
        assertThat(cluster.timesLogged("Registered as broker")).isEqualTo(registrations);
    }

    @Test
    void everyBrokerInTurnIsStoppedAndStarted() throws IOException {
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

    private void killUntilReplaced(int victim) throws IOException {
        cluster.awaitLogged("Evicted broker " + victim, () -> cluster.kill(victim));
        writer.awaitProgress();
        cluster.start(victim);
    }

    private void freezeUntilReplaced(int victim) throws IOException {
        cluster.awaitLogged("Evicted broker " + victim, () -> cluster.signal(victim, "STOP"));
        writer.awaitProgress();
        cluster.awaitLogged("Registered as broker " + victim, () -> cluster.signal(victim, "CONT"));
    }

    private void awaitAllInSync() {
        cluster.waitFor("all replicas in sync").until(() -> cluster.isInSync(topic));
    }

    private void assertNothingIsLost() {
        awaitAllInSync();
        writer.awaitProgress();
        Audit.verify(cluster, topic, writer.finish());
    }
}
