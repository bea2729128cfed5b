package io.rookery.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class ConfigCommandsTest {
    @Test
    void aTopicsSettingsChangeTogetherOrNotAtAll(Cli cli) {
        cli.createTopic("tuned --config retention.ms=5000000");

        cli.ok("topic alter tuned --config cleanup.policy=compact,delete --unset retention.ms");
        assertThat(cli.run("config set --topic tuned retention.ms=1 segment.ms=soon")
                        .complaint())
                .contains("segment.ms", "soon");

        expect(cli, "--topic tuned cleanup.policy", "compact,delete", "topic");
        expect(cli, "--topic tuned retention.ms", "604800000", "default");
        assertThat(cli.json("config get --topic tuned").findValuesAsText("key"))
                .contains("cleanup.policy")
                .doesNotContain("retention.ms");
        assertThat(cli.json("config get --topic tuned --all").findValuesAsText("key"))
                .contains("retention.ms");
        assertThat(cli.run("config get --topic tuned retension.ms").complaint()).contains("no setting 'retension.ms'");
    }

    @Test
    void aBrokersValueWinsOverTheClustersUntilItIsUnset(Cli cli) {
        String key = "log.cleaner.delete.retention.ms";

        cli.ok("config set --cluster " + key + "=1000");
        cli.ok("config set --broker 2 " + key + "=2000");
        expect(cli, "--cluster " + key, "1000", "cluster");
        expect(cli, "--broker 2 " + key, "2000", "broker");

        cli.ok("config unset --broker 2 " + key);
        expect(cli, "--broker 2 " + key, "1000", "cluster");
        cli.ok("config unset --cluster " + key);
        expect(cli, "--broker 2 " + key, "86400000", "default");
    }

    @Test
    void aGroupHasSettingsBeforeItExists(Cli cli) {
        assertThat(cli.ok("config set --group planned share.auto.offset.reset=earliest"))
                .contains("for group planned");
        expect(cli, "--group planned share.auto.offset.reset", "earliest", "group");

        cli.ok("config unset --group planned share.auto.offset.reset");
        expect(cli, "--group planned share.auto.offset.reset", "latest", "default");
    }

    @Test
    void aLogLevelChanges(Cli cli) {
        cli.ok("config set --loggers 1 org.apache.curator=ERROR");
        expect(cli, "--loggers 1 org.apache.curator", "ERROR", "broker");
        cli.ok("config set --loggers 1 org.apache.curator=FATAL");
    }

    @Test
    void anUnknownBrokerIsRefusedWithoutAWait(Cli cli) {
        assertThat(cli.run("config get --broker 9").complaint())
                .contains("Broker 9 is not running. These are: 1, 2, 3, 4.");
    }

    private static void expect(Cli cli, String ownerAndKey, String value, String source) {
        cli.eventually(
                "config get " + ownerAndKey,
                settings -> assertThat(settings.toString())
                        .endsWith("\"value\":\"%s\",\"source\":\"%s\"}]".formatted(value, source)));
    }
}
