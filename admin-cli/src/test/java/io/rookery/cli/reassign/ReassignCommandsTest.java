package io.rookery.cli.reassign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@ExtendWith(SharedCluster.class)
@Timeout(120)
class ReassignCommandsTest {
    private static final String FOLLOWER_RATE = "follower.replication.throttled.rate";
    private static final String FOLLOWERS = "follower.replication.throttled.replicas";

    private final Cli cli;

    ReassignCommandsTest(Cli cli) {
        this.cli = cli;
    }

    @AfterEach
    void noThrottleIsLeftAndNoBrokerStaysDrained() {
        cli.json("heal status").get("drained").forEach(broker -> cli.ok("drain --undo " + broker));
        for (int broker = 1; broker <= 4; broker++) {
            assertThat(cli.ok("config get --broker " + broker)).doesNotContain("throttled");
        }
    }

    @Test
    void aReassignmentChangesTheReplicationFactorAndTheLeader() {
        cli.createTopic("grown --replication-factor 1");
        cli.fed("kept\n").ok("produce grown");

        cli.ok("reassign start --topic grown --replicas 1,2 --wait");
        cli.ok("reassign start --topic grown --replicas 3,2,1 --wait");

        awaitReplicas("grown", "[3,2,1]");
        cli.eventually(
                "topic describe grown",
                topic -> assertThat(topic.findValue("leader").asInt()).isEqualTo(3));
        assertThat(cli.ok("consume grown --until-end")).isEqualTo("kept\n");
    }

    @Test
    void aNewPreferredLeaderIsElected() {
        createOn("led", "1,2");
        cli.ok("reassign start --topic led --replicas 2,1");
        awaitReplicas("led", "[2,1]");

        cli.eventually(
                "leaders elect --topic led",
                elected -> assertThat(elected.toString())
                        .isEqualTo("[{\"topic\":\"led\",\"partition\":0,\"elected\":true,\"reason\":null}]"));

        cli.eventually(
                "topic describe led",
                topic -> assertThat(topic.findValue("leader").asInt()).isEqualTo(2));
        assertThat(cli.ok("leaders elect --topic led --unclean")).isEqualTo("No partition needs an election.\n");
    }

    @Test
    void aThrottledReassignmentIsShownAndCancelledAndAnOperatorsThrottlesStay() {
        createLargeOn("slow", "1");
        cli.ok("config set --topic slow " + FOLLOWERS + "=0:2");
        cli.ok("config set --broker 1 " + FOLLOWER_RATE + "=7000");
        cli.eventually(
                "config get --broker 1",
                settings -> assertThat(settings.toString()).contains("7000"));

        Cli.Result started = cli.run("reassign start --topic slow --replicas 2 --throttle 1KB");

        assertThat(started.result()).contains("Started.");
        assertThat(started.errors()).isEmpty();
        assertThat(cli.ok("config get --broker 2")).doesNotContain("throttled");
        JsonNode reassignment = cli.json("reassign status").get(0);
        assertThat(reassignment.toString()).contains("\"from\":[1],\"to\":[2]");
        assertThat(reassignment.get("bytes_left").asLong()).isPositive();
        assertThat(cli.json("health").get("healthy").asBoolean()).isTrue();

        assertThat(cli.ok("reassign cancel --topic slow")).contains("Cancelled 1 reassignment.");

        awaitReplicas("slow", "[1]");
        assertThat(cli.json("reassign status")).isEmpty();
        assertThat(cli.ok("config get --topic slow"))
                .containsPattern(FOLLOWERS + " +0:2 ")
                .doesNotContain("leader.replication");
        assertThat(cli.ok("config get --broker 1")).containsPattern(FOLLOWER_RATE + " +7000 ");
        cli.ok("config unset --broker 1 " + FOLLOWER_RATE);
        cli.eventually(
                "config get --broker 1",
                settings -> assertThat(settings.toString()).doesNotContain("throttled"));
        cli.ok("topic delete slow");
    }

    @Test
    void statusWaitsForWhatStartLeftRunning() {
        createOn("followed", "1");
        cli.ok("reassign start --topic followed --replicas 2 --throttle 100MB");

        assertThat(cli.ok("reassign status --wait")).endsWith("Done.\n");

        awaitReplicas("followed", "[2]");
        assertThat(cli.ok("config get --topic followed")).doesNotContain("throttled");
    }

    @Test
    void aPlanWithOneFaultReassignsNothing(@TempDir Path folder) throws IOException {
        createOn("planned", "1");
        String start = "{\"partitions\":[{\"topic\":\"planned\",\"partition\":0,\"replicas\":[2]},\n";
        Map<String, String> faults = Map.of(
                "{\"topic\":\"planned\",\"partition\":0,\"replicas\":[3]}", "planned-0 is in the plan twice",
                "{\"topic\":\"planned\",\"partition\":5,\"replicas\":[3]}", "no partition 5");
        for (Map.Entry<String, String> fault : faults.entrySet()) {
            Path plan = Files.writeString(folder.resolve("plan.json"), start + fault.getKey() + "]}");
            assertThat(cli.run("reassign start --plan " + plan).complaint())
                    .contains("plan.json, line 2, column 1", fault.getValue());
        }
        assertThat(cli.run("reassign start --topic planned --replicas 2,9").complaint())
                .contains("broker 9, which is not running");

        assertThat(cli.json("reassign status")).isEmpty();
        awaitReplicas("planned", "[1]");
    }

    @Test
    void aDryRunIsAPlanFile(@TempDir Path folder) throws IOException {
        createOn("exported", "4");
        Path plan = Files.writeString(folder.resolve("plan.json"), cli.ok("drain 4 --dry-run --json"));
        awaitReplicas("exported", "[4]");

        cli.ok("reassign start --wait --plan " + plan);

        awaitEmpty(4);
    }

    @Test
    void aPlanShowsTheTrafficAndTheDisksThatItHasWeighed() {
        createOn("busy", "4");
        var measured = new AtomicBoolean();
        CompletableFuture<Void> producer = CompletableFuture.runAsync(() -> {
            while (!measured.get()) {
                cli.fed("record\n").ok("produce busy");
            }
        });

        try {
            await().pollInSameThread()
                    .atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(cli.ok("drain 4 --dry-run --measure 1"))
                            .containsPattern("(?m)^4 .* [1-9][\\d.]* \\w*B/s -> 0 B/s +\\d+%"));
        } finally {
            measured.set(true);
            producer.join();
        }
        cli.ok("topic delete busy");
    }

    @Test
    void aTerminalIsAskedFirst() {
        createOn("asked", "4");

        Cli.Result refused = cli.onATerminalAnswering("\n").run("drain 4");
        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(refused.errors()).contains("Go ahead?", "Nothing was reassigned.");
        awaitReplicas("asked", "[4]");

        cli.onATerminalAnswering("Y\n").ok("drain 4");
        awaitEmpty(4);
        cli.ok("drain --undo 4");
        assertThat(cli.onATerminalAnswering("").run("rebalance --yes").result()).endsWith("The cluster is balanced.\n");
    }

    @Test
    void aDrainedBrokerStaysEmptyUntilItIsGivenBack() {
        cli.ok("drain 4");
        awaitEmpty(4);
        assertThat(cli.json("broker list").findValuesAsText("drained"))
                .containsExactly("false", "false", "false", "true");

        cli.createTopic("avoiding --partitions 8");
        cli.ok("rebalance");
        assertThat(cli.run("drain 3").complaint()).contains("only 2 brokers would be left");
        awaitEmpty(4);

        assertThat(cli.run("drain --undo 3 4").complaint()).contains("Broker 3 is not drained");
        assertThat(cli.json("drain --undo 4").toString()).isEqualTo("{\"given_back\":[4]}");
        cli.createTopic("returning --partitions 8");
        cli.eventually(
                "broker list",
                brokers -> assertThat(brokers.get(3).get("replicas").asInt()).isPositive());
        cli.ok("topic delete avoiding");
        cli.ok("topic delete returning");
    }

    @Test
    void besideKafkaARunRemovesTheThrottleSettingsThatItAddedAndNoOthers() {
        createOn("legacy", "1");
        cli.ok("config set --topic legacy " + FOLLOWERS + "=0:3");
        cli.ok("config set --broker 1 " + FOLLOWER_RATE + "=7000");
        cli.eventually(
                "config get --broker 1",
                settings -> assertThat(settings.toString()).contains("7000"));
        cli.eventually(
                "config get --topic legacy",
                settings -> assertThat(settings.toString()).contains("0:3"));
        var options = new Options();
        var errors = new StringWriter();
        new CommandLine(options)
                .setErr(new PrintWriter(errors, true))
                .parseArgs(cli.everyTime().toArray(String[]::new));

        try (AdminConnection connection = options.cluster.connect()) {
            var throttles = new ThrottleSettings(connection, options.console);
            throttles.set(
                    List.of(new PlannedReassignment(new TopicPartition("legacy", 0), List.of(1), List.of(2), 0)),
                    new ByteSize(5000));
            cli.eventually(
                    "config get --topic legacy",
                    settings -> assertThat(settings.toString()).contains("\"0:3,0:2\""));
            assertThat(cli.ok("config get --broker 2")).containsPattern(FOLLOWER_RATE + " +5000 ");
            assertThat(errors.toString()).contains("Broker 1 keeps its own " + FOLLOWER_RATE);
            throttles.release();
        }

        cli.eventually(
                "config get --topic legacy",
                settings -> assertThat(settings.toString()).contains("\"0:3\"").doesNotContain("leader.replication"));
        assertThat(cli.ok("config get --broker 1")).containsPattern(FOLLOWER_RATE + " +7000 ");
        cli.ok("config unset --broker 1 " + FOLLOWER_RATE);
        cli.eventually(
                "config get --broker 1",
                settings -> assertThat(settings.toString()).doesNotContain("throttled"));
        cli.ok("topic delete legacy");
    }

    @Command
    private static final class Options {
        @Mixin
        ClusterOptions cluster;

        @Mixin
        Console console;
    }

    @Test
    void anImpossibleDrainIsRefused() {
        cli.createTopic("triple");

        assertThat(cli.run("drain 3 4").complaint()).contains("only 2 brokers would be left");
        assertThat(cli.run("drain 44").complaint()).contains("Broker 44 is not running");
        assertThat(cli.json("reassign status")).isEmpty();
    }

    @Test
    void anInterruptedDrainCarriesOnAndARebalanceFillsTheBrokerAgain() throws InterruptedException {
        createLargeOn("heavy", "4");
        cli.ok("group seek mover --topic heavy --to start");
        var first = new Thread(() -> cli.run("drain 4 --throttle 1KB"));
        first.start();
        cli.eventually(
                "reassign status",
                reassignments ->
                        assertThat(reassignments.findValuesAsText("topic")).contains("heavy"));
        first.interrupt();
        first.join();

        assertThat(cli.ok("drain 4 --throttle 1GB")).contains("heavy").endsWith("No replica is left on broker 4.\n");

        awaitEmpty(4);
        assertThat(cli.ok("config get --topic heavy")).doesNotContain("throttled");
        assertThat(cli.ok("consume heavy --until-end")).hasLineCount(2000);

        cli.ok("drain --undo 4");
        cli.ok("rebalance");
        cli.eventually("broker list", brokers -> {
            for (String measure : List.of("replicas", "leaders")) {
                var counts = brokers.findValues(measure).stream()
                        .mapToInt(JsonNode::asInt)
                        .summaryStatistics();
                assertThat(counts.getMax() - counts.getMin()).as(measure).isLessThanOrEqualTo(1);
            }
        });
        assertThat(cli.ok("rebalance --dry-run")).isEqualTo("Nothing needs to be reassigned.\n");
        cli.ok("topic delete heavy");
    }

    private void createOn(String topic, String replicas) {
        cli.createTopic(topic + " --replication-factor 1");
        cli.ok("reassign start --wait --topic " + topic + " --replicas " + replicas);
        awaitReplicas(topic, "[" + replicas + "]");
    }

    private void createLargeOn(String topic, String replicas) {
        createOn(topic, replicas);
        cli.fed(("x".repeat(1000) + "\n").repeat(2000)).ok("produce " + topic);
    }

    private void awaitReplicas(String topic, String replicas) {
        cli.eventually(
                "topic describe " + topic,
                described ->
                        assertThat(described.findValue("replicas").toString()).isEqualTo(replicas));
    }

    private void awaitEmpty(int broker) {
        cli.eventually(
                "broker list",
                brokers -> assertThat(brokers.get(broker - 1).get("replicas").asInt())
                        .isZero());
    }
}
