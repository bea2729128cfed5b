package io.rookery.cli.acl;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AclCommandsTest {
    @TempDir
    static Path data;

    private static LocalCluster cluster;
    private static Cli cli;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                data,
                1,
                LocalCluster.FREE_PORTS,
                Map.of(
                        "authorizer.class.name",
                        "kafka.security.authorizer.AclAuthorizer",
                        "allow.everyone.if.no.acl.found",
                        "true"));
        cli = Cli.with("--bootstrap-server", cluster.bootstrapServers());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aDenialStopsAWriteUntilItIsRemovedOnPurpose() {
        cli.createTopic("team-wages");
        cli.ok("acl allow * all --topic team- --prefix");
        cli.ok("acl deny ANONYMOUS write --topic team-wages --host 127.0.0.1");
        assertThat(cli.fed("v\n").run("produce team-wages").complaint()).containsIgnoringCase("not a");
        assertThat(cli.json("acl list user:ANONYMOUS --topic team-wages").findValuesAsText("permission"))
                .containsExactly("allow", "deny");

        assertThat(cli.run("acl remove ANONYMOUS").complaint()).contains("No ACL that allows User:ANONYMOUS");
        cli.ok("acl remove ANONYMOUS --denials");
        cli.fed("v\n").ok("produce team-wages");
    }

    @Test
    void eachResourceGetsTheOperationsThatItHas() {
        JsonNode added = cli.json("acl allow alice READ DescribeConfigs --topic orders --group billing --host ::1");

        assertThat(added.findValuesAsText("operation")).containsExactly("read", "describe-configs", "read");
        assertThat(added.findValuesAsText("host")).containsOnly("0:0:0:0:0:0:0:1");
        assertThat(cli.json("acl remove alice --dry-run")).isEqualTo(added);
        assertThat(cli.json("acl remove alice read --topic orders")).hasSize(1);
        assertThat(cli.json("acl list alice --topic orders --group billing")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "bob read, --topic",
        "bob write --group g, only the operations",
        "bob read cluster-action --topic t, None of these",
        "bob reed --topic t, is not one of",
        "bob read --topic team-*, --prefix",
        "bob read --topic t --host 10.0.0.0/8, not an IP address"
    })
    void anAclThatCouldNeverMatchIsWrongUse(String arguments, String cause) {
        Cli.Result result = cli.run("acl allow " + arguments);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.errors()).contains(cause);
    }

    @Test
    @ExtendWith(SharedCluster.class)
    void aClusterWithoutAnAuthorizerSaysHowToGetOne(Cli open) {
        assertThat(open.run("acl list").complaint()).contains("authorizer.class.name");
    }
}
