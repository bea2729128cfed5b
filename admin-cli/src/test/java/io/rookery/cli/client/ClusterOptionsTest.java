package io.rookery.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedCluster.class)
class ClusterOptionsTest {
    @TempDir
    Path folder;

    @Test
    void theFileNamesTheClusterAsWindowsSavesIt(Cli cli) throws IOException {
        Cli.Result listed = withFile(
                        "\uFEFFbootstrap.servers = " + cli.everyTime().get(1) + " \r\nsecurity.protocoll=SSL\r\n")
                .run("broker list --json");

        assertThat(listed.json()).hasSize(4);
        assertThat(listed.errors()).contains("does not know: security.protocoll.");
    }

    @Test
    void anApplicationsOwnPropertiesServeEveryClientAndLeaveItsGroupAlone(Cli cli) throws IOException {
        Cli borrowed = withFile(
                "bootstrap.servers=" + cli.everyTime().get(1)
                        + "\ngroup.id=application\ngroup.protocol=consumer\nenable.auto.commit=true\nrequest.timeout.ms=90000\n");
        borrowed.createTopic("borrowed");

        borrowed.fed("a\n").ok("produce borrowed");

        assertThat(borrowed.ok("consume borrowed --until-end")).isEqualTo("a\n");
        assertThat(cli.ok("group list")).doesNotContain("application");
    }

    @Test
    void aWrongPropertyIsNamedWithItsFile(Cli cli) throws IOException {
        assertThat(withFile("security.protocol=TLS\nbootstrap.servers="
                                + cli.everyTime().get(1))
                        .run("health")
                        .complaint())
                .contains("client.properties", "security.protocol", "TLS");
        assertThat(cli.run("health --command-config " + folder.resolve("missing"))
                        .complaint())
                .contains("no such file");
    }

    @Test
    void aPlaceholderCountsOnlyIfAProviderReplacesIt(Cli cli) throws IOException {
        String lines = "bootstrap.servers=%s\nssl.key.password=${env:%s}\n";
        String provider = "config.providers=env\nconfig.providers.env.class=" + EnvVarConfigProvider.class.getName();
        String address = cli.everyTime().get(1);

        for (String unresolved :
                List.of(lines.formatted(address, "PATH"), lines.formatted(address, "hunter2") + provider)) {
            assertThat(withFile(unresolved).run("topic list").complaint())
                    .contains("ssl.key.password in", "placeholder")
                    .doesNotContain("hunter2");
        }
        assertThat(withFile(lines.formatted(address, "PATH") + provider)
                        .run("topic list")
                        .exitCode())
                .isZero();
    }

    private Cli withFile(String text) throws IOException {
        return Cli.with(
                "--command-config",
                Files.writeString(folder.resolve("client.properties"), text).toString());
    }
}
