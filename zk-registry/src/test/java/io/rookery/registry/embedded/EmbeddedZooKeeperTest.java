package io.rookery.registry.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedZooKeeperTest {
    private static final int LONG_SESSION_MILLIS = 300_000;

    @TempDir
    Path directory;

    @Test
    void aRestartKeepsTheDataAndEndsTheSessionsThatWereLeftOpen() throws Exception {
        ZooKeeper orphan;
        try (var server = EmbeddedZooKeeper.start(directory)) {
            orphan = connect(server);
            orphan.create("/kept", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            orphan.create("/stale", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
        }
        orphan.close();

        try (var server = EmbeddedZooKeeper.start(directory);
                var client = connect(server)) {
            assertThat(client.getChildren("/", false)).containsExactlyInAnyOrder("zookeeper", "kept");
        }
    }

    @Test
    void keepsOnlyTheLatestSnapshotsAndTheirLogs() throws Exception {
        int runs = 8;
        for (int run = 0; run < runs; run++) {
            try (var server = EmbeddedZooKeeper.start(directory);
                    var client = connect(server)) {
                assertThat(client.getChildren("/", false)).hasSize(1 + run);
                client.create("/run-" + run, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            }
        }

        String[] files = directory.resolve("version-2").toFile().list();
        assertThat(files).filteredOn(name -> name.startsWith("snapshot.")).hasSize(3);
        assertThat(files).filteredOn(name -> name.startsWith("log.")).hasSize(4);
    }

    @Test
    void saysWhenItCannotUseItsDirectory() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));

        assertThatThrownBy(() -> EmbeddedZooKeeper.start(file.resolve("below")))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(file.toString());
    }

    private static ZooKeeper connect(EmbeddedZooKeeper server) throws IOException {
        return new ZooKeeper(server.connectString(), LONG_SESSION_MILLIS, event -> {});
    }
}
