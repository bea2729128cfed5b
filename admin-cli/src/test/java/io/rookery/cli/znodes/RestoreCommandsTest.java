package io.rookery.cli.znodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.backup.LocalCopies;
import io.rookery.broker.BrokerServer;
import io.rookery.cli.Cli;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One real broker, whose ZooKeeper is replaced by an empty one. */
class RestoreCommandsTest {
    private final Cli cli = Cli.with();
    private Path folder;
    private Path file;
    private Path backup;
    private EmbeddedZooKeeper zooKeeper;

    @BeforeEach
    void runABrokerAndBackUp(@TempDir Path temporary) throws IOException {
        folder = temporary;
        file = folder.resolve("server.properties");
        backup = folder.resolve("metadata.json");
        startZooKeeper("first");
        try (BrokerServer broker = startBroker()) {
            Cli client = clientOf(broker);
            client.createTopic("ledger --config retention.ms=-1");
            client.fed("kept\n").ok("produce ledger");
            client.ok("user set alice --password-file " + Files.writeString(folder.resolve("password"), "secret"));
            assertThat(cli.json("znodes backup " + file + " --to " + backup)
                            .get("topics")
                            .asInt())
                    .isEqualTo(1);
        }
    }

    @AfterEach
    void stop() {
        zooKeeper.close();
    }

    @Test
    void aBrokersOwnCopyBringsTheClusterBack() throws IOException {
        assertThat(cli.json("znodes restore " + file).get("restored").asBoolean())
                .as("while nothing is lost")
                .isFalse();
        loseZooKeeper();
        assertThatThrownBy(this::startBroker).hasMessageContainingAll("has no cluster", "rookery znodes restore");
        assertThat(cli.run("znodes restore " + file).complaint()).contains("--yes");
        assertThat(cli.onATerminalAnswering("n\n").run("znodes restore " + file).errors())
                .contains("with 1 topic", "Nothing has changed");

        assertThat(cli.json("znodes restore " + file + " --yes").get("restored").asBoolean())
                .isTrue();

        assertThat(cli.ok("znodes restore " + file + " --yes")).contains("has been restored");
        assertWhole();
        for (Path secret : List.of(backup, folder.resolve("data").resolve(LocalCopies.FILE))) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void aBackupSurvivesAnEditorAndIsNotReplacedByTheAccident() throws IOException {
        Files.delete(folder.resolve("data").resolve(LocalCopies.FILE));
        loseZooKeeper();
        assertThat(cli.run("znodes restore " + file + " --yes").complaint()).contains("There is no readable", "--from");
        assertThat(cli.run("znodes backup " + file + " --to " + backup).complaint())
                .contains("Will not replace");
        assertThat(cli.run("znodes backup " + file + " --to " + file).complaint())
                .contains("Will not replace");
        String text = Files.readString(backup);
        Files.writeString(backup, text.replace("\\\"-1\\\"", "\\\"1\\\""));
        assertThat(cli.run("znodes restore " + file + " --yes --from " + backup).complaint())
                .contains("checksum");
        Files.writeString(backup, text.substring(0, text.length() / 2));
        assertThat(cli.run("znodes restore " + file + " --yes --from " + backup).complaint())
                .contains("not a whole copy");
        Files.writeString(
                backup,
                "\ufeff" + new ObjectMapper().readTree(text).toPrettyString().replace("\n", " \r\n"));

        cli.ok("znodes restore " + file + " --yes --from " + backup);

        assertWhole();
    }

    @Test
    void anotherClustersZooKeeperIsNotOverwritten() throws IOException {
        loseZooKeeper();
        BrokerServer.start(BrokerSettings.load(
                        file, Map.of("log.dirs", folder.resolve("other").toString())))
                .close();

        assertThat(cli.run("znodes restore " + file + " --yes").complaint()).contains("holds another cluster");
    }

    private void assertWhole() {
        try (BrokerServer broker = startBroker()) {
            Cli client = clientOf(broker);
            assertThat(client.ok("consume ledger --from-beginning --max-messages 1"))
                    .isEqualTo("kept\n");
            assertThat(client.ok("config get --topic ledger")).containsPattern("retention.ms +-1");
            assertThat(client.ok("user list")).contains("alice");
        }
    }

    private void loseZooKeeper() throws IOException {
        zooKeeper.close();
        startZooKeeper("second");
    }

    private void startZooKeeper(String name) throws IOException {
        zooKeeper = EmbeddedZooKeeper.start(folder.resolve(name));
        Files.writeString(file, """
                broker.id=1
                listeners=PLAINTEXT://127.0.0.1:0
                log.dirs=%s
                zookeeper.connect=%s/kafka
                """.formatted(folder.resolve("data"), zooKeeper.connectString()));
    }

    private BrokerServer startBroker() {
        return BrokerServer.start(BrokerSettings.load(file, Map.of()));
    }

    private static Cli clientOf(BrokerServer broker) {
        return Cli.with(
                "--bootstrap-server", broker.endpoints().get(0).address().toString());
    }
}
