package io.rookery.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.BrokerServer;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ContainerHealthCheckTest {
    @TempDir
    private Path folder;

    @Test
    void theImagesScriptPassesWhileABrokerWithLoginsAnswersItself() throws Exception {
        Path proof = folder.resolve("live");
        Files.writeString(folder.resolve("server"), "secured " + proof + "\n");
        try (var zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
                var broker = BrokerServer.start(
                        BrokerSettings.of(
                                Map.of(
                                        "zookeeper.connect",
                                        zooKeeper.connectString(),
                                        "log.dirs",
                                        folder.resolve("data").toString(),
                                        "listeners",
                                        "SASL_PLAINTEXT://127.0.0.1:0",
                                        "security.inter.broker.protocol",
                                        "SASL_PLAINTEXT",
                                        "sasl.enabled.mechanisms",
                                        "PLAIN",
                                        "sasl.mechanism.inter.broker.protocol",
                                        "PLAIN",
                                        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                                        "org.apache.kafka.common.security.plain.PlainLoginModule required username=a password=b user_a=b;")))) {
            var check = new ContainerHealthCheck(broker, proof);
            assertThat(isHealthy()).isFalse();

            check.once().join();
            assertThat(isHealthy()).isTrue();

            broker.kill();
            Files.setLastModifiedTime(proof, FileTime.from(Instant.now().minusSeconds(20)));
            assertThatThrownBy(() -> check.once().join()).hasCauseInstanceOf(IOException.class);
            assertThat(isHealthy()).isFalse();
        }
    }

    private boolean isHealthy() throws IOException, InterruptedException {
        String script = Files.readString(Path.of("../docker/health"))
                .replace("/tmp/rookery-server", folder.resolve("server").toString());
        return new ProcessBuilder("bash", "-c", script).start().waitFor() == 0;
    }
}
