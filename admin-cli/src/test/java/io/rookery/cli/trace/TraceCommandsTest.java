package io.rookery.cli.trace;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** They have a cluster of their own, as the trace's topics would appear in the middle of other verbs' tests. */
class TraceCommandsTest {
    @TempDir
    static Path data;

    private static LocalCluster cluster;
    private static Cli cli;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                data,
                2,
                LocalCluster.FREE_PORTS,
                Map.of(
                        "offsets.topic.num.partitions",
                        "2",
                        "rookery.progress.topic.num.partitions",
                        "1",
                        "group.initial.rebalance.delay.ms",
                        "0"));
        cli = Cli.with("--bootstrap-server", cluster.bootstrapServers());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aRecordIsFoundByItsKeyAndFollowedThroughARoute() {
        cli.createTopic("traced --partitions 5");
        cli.createTopic("traced-copies --partitions 2");
        cli.ok("topic alter traced --config rookery.route.all.to=traced-copies");
        cli.fed("order-1:a\norder-2:b\n").ok("produce traced --key-separator :");
        cli.ok("consume traced-copies --from-beginning --max-messages 2");
        cli.ok("consume traced --group tracers --from-beginning --max-messages 2");

        JsonNode answer = cli.json("trace traced --key order-2 --since 1h");

        assertThat(answer.path("records")).hasSize(1);
        JsonNode story = answer.at("/records/0");
        assertThat(story.path("key").asText()).isEqualTo("order-2");
        assertThat(story.path("events").findValuesAsText("kind")).containsSubsequence("stored", "fetched", "committed");
        assertThat(story.at("/events/0/client_id").asText()).isEqualTo("rookery");
        assertThat(story.at("/copies/0/topic").asText()).isEqualTo("traced-copies");
        assertThat(story.at("/copies/0/via/name").asText()).isEqualTo("all");
        assertThat(cli.ok("trace traced --partition %s --offset %s"
                        .formatted(story.path("partition"), story.path("offset"))))
                .contains("Stored by client", "from route 'all'", "A fetch is not processing");
    }

    @Test
    void aSearchSaysWhereItLooked() {
        cli.createTopic("misplaced --partitions 5");
        for (int partition = 0; partition < 5; partition++) {
            cli.fed("x\n").ok("produce misplaced --key k --header n=%d --partition %d".formatted(partition, partition));
        }

        assertThat(cli.run("trace misplaced --key other").complaint())
                .contains("Found no such record", "--all-partitions");
        assertThat(cli.json("trace misplaced --key k --all-partitions").path("records"))
                .hasSize(5);
        assertThat(cli.json("trace misplaced --header n=3")
                        .at("/records/0/partition")
                        .asInt())
                .isEqualTo(3);
        assertThat(cli.ok("trace misplaced --header n --limit 2")).contains("stopped after 2 records");
        assertThat(cli.run("trace misplaced --partition 1 --offset 9").complaint())
                .contains("no offset 9");
        assertThat(Stream.of("", " --offset 0", " --key k --offset 0", " --key k --since 5")
                        .map(options -> cli.run("trace misplaced" + options).exitCode()))
                .containsOnly(2);
    }

    @Test
    void anAuditFailsOnceAGroupHasMissedRecords() {
        cli.createTopic("audited --partitions 1");
        cli.fed("0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n").ok("produce audited");
        cli.ok("consume audited --group hasty --from-beginning --max-messages 2");
        cli.ok("consume audited --group slow --from-beginning --max-messages 3");
        assertThat(cli.ok("audit audited")).contains("No group has missed a record.");

        cli.ok("group seek hasty --to 6");
        cli.ok("topic trim audited --before 5");

        Cli.Result result = cli.run("audit audited --since 1h");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.output())
                .containsPattern("hasty +skipped +0 +2 +5 +4 +A reset")
                .containsPattern("slow +removed +0 +3 +4 +2 ")
                .contains("Groups have missed 6 records.");
        assertThat(sum(cli.json("audit audited --group nobody").path("periods"), "stored"))
                .isEqualTo(10);
        assertThat(cli.run("audit audited --period 15m").exitCode()).isEqualTo(2);
    }

    @Test
    void anAuditComparesWithACopy() {
        cli.createTopic("original --partitions 2");
        cli.createTopic("mirrored --partitions 3");
        cli.fed("a\nb\nc\n").ok("produce original");
        cli.fed("a\nb\n").ok("produce mirrored");
        String command = "audit original --against " + cli.everyTime().get(1);

        assertThat(sum(cli.json(command).path("against"), "there")).isEqualTo(3);
        Cli.Result result = cli.run(command + " --against-topic mirrored");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.output()).contains("The counts differ");
        assertThat(cli.run("audit original --against nowhere").errors()).contains("--against is 'nowhere'");
    }

    private static long sum(JsonNode rows, String field) {
        return rows.findValues(field).stream().mapToLong(JsonNode::asLong).sum();
    }
}
