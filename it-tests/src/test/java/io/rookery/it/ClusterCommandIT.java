package io.rookery.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class ClusterCommandIT {
    private final int port = Ports.free(4);
    private final String address = Ports.HOST + ":" + port;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Children children;

    @BeforeEach
    void prepare() {
        children = new Children(folder);
    }

    @AfterEach
    void killAll() {
        children.close();
    }

    @Test
    void theDataSurvivesAStopAKillAndMoreBrokers() throws IOException {
        Child first = ready(cluster(2, port));
        produce("one");
        first.stop();
        assertThat(first.errors()).doesNotContain("ERROR");
        assertThat(folder.resolve("data/broker-2/.kafka_cleanshutdown")).exists();

        Child second = ready(cluster(2, port));
        produce("two");
        second.kill();

        assertThat(cluster(1, port).complaint()).contains("at least 2 brokers");
        ready(cluster(3, port));
        produce("three");

        assertThat(children.rookery(
                                "consume",
                                "kept",
                                "--from-beginning",
                                "--max-messages",
                                "3",
                                "--bootstrap-server",
                                address)
                        .result())
                .isEqualTo("one\ntwo\nthree\n");
    }

    @Test
    void aDataFolderInUseIsOneLine() throws IOException {
        ready(cluster(1, port));

        assertThat(cluster(1, port + 1).complaint()).contains("data", "in use");
    }

    @Test
    void aTakenPortIsOneLine() throws IOException {
        try (ServerSocket taken = Ports.occupy(port + 1)) {
            assertThat(cluster(3, port).complaint()).contains(String.valueOf(taken.getLocalPort()));
        }
    }

    private Child cluster(int brokers, int firstPort) throws IOException {
        return children.rookery("cluster", "--brokers", String.valueOf(brokers), "--port", String.valueOf(firstPort));
    }

    private Child ready(Child cluster) {
        cluster.awaitOutput("bootstrap.servers=" + address);
        return cluster;
    }

    private void produce(String line) throws IOException {
        children.rookery("produce", "kept", "--bootstrap-server", address)
                .feed(line.getBytes(UTF_8))
                .result();
    }
}
