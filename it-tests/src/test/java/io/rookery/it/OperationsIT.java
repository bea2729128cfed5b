package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static io.rookery.it.harness.ProcessCluster.SPARE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The operator's commands, against broker processes that die meanwhile. */
class OperationsIT {
    private static final String LEDGER = "ledger";
    private static final String BALLAST = "ballast";
    private static final int BALLAST_LINES = 4000;
    /** Draining the spare broker sends one of these partitions to each of the others. */
    private static final Map<Integer, List<Integer>> ON_THE_SPARE =
            Map.of(0, List.of(SPARE, 1, 2), 1, List.of(2, SPARE, 3), 2, List.of(3, 1, SPARE));

    private ProcessCluster cluster;

    @BeforeEach
    void startFourBrokers(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        cluster = new ProcessCluster(folder);
        cluster.start();
        cluster.start(SPARE);
        awaitRunning(4);
    }

    @AfterEach
    void stopEverything() {
        cluster.close();
    }

    @Test
    void aDrainUnderLoadOutlivesTheControllerAndLosesNoRecord() throws Exception {
        create(LEDGER, ON_THE_SPARE);
        create(BALLAST, ON_THE_SPARE);
        for (int partition : ON_THE_SPARE.keySet()) {
            cluster.rookery("produce ballast --partition " + partition)
                    .feed(("x".repeat(1000) + "\n").repeat(BALLAST_LINES).getBytes(UTF_8))
                    .result();
        }
        try (var writer = new SteadyWriter(cluster.bootstrapServers(), LEDGER, BROKERS.size())) {
            writer.awaitProgress();
            Child drain = cluster.rookery("drain 4 --throttle 10KB");
            cluster.waitFor("a part to be copied")
                    .until(() -> drain.errors().matches("(?s).*done, [1-9][^,]* copied.*"));
            assertThat(moving()).as("the drain is not over").isPositive();

            int controller = cluster.controller();
            cluster.kill(controller);
            cluster.waitFor("the drain to name its obstacle")
                    .until(() -> drain.errors().contains("broker " + controller + " is down"));
            writer.awaitProgress();
            cluster.start(controller);
            awaitRunning(4);
            cluster.rookery("drain 4 --throttle 1GB").result();

            assertThat(drain.result()).endsWith("No replica is left on broker 4.\n");
            cluster.stop(SPARE);
            writer.awaitProgress();
            Audit.verify(cluster, LEDGER, writer.finish());
        }
        assertThat(cluster.rookery("consume ballast --until-end")
                        .result()
                        .lines()
                        .count())
                .isEqualTo(3 * BALLAST_LINES);
        assertThat(cluster.rookery("config get --topic ballast").result()).doesNotContain("throttled");
        for (int id : BROKERS) {
            assertThat(cluster.rookery("config get --broker " + id).result()).doesNotContain("throttled");
        }
    }

    @Test
    void aDeadBrokerShowsInTheHealthUntilItIsDrained() throws Exception {
        create(LEDGER, ON_THE_SPARE);
        create("pair", Map.of(0, List.of(SPARE, 1)));
        create("risky", Map.of(0, List.of(SPARE, 2)));
        cluster.rookery("produce pair").feed("kept\n".getBytes(UTF_8)).result();
        // After a clean stop it would still be eligible to lead.
        cluster.kill(2);
        awaitRunning(3);
        cluster.kill(SPARE);
        awaitRunning(2);
        cluster.start(2);
        cluster.waitFor("broker 2 to catch up")
                .until(() -> cluster.partitions(LEDGER).stream()
                        .allMatch(partition -> partition.isr().size() == 2));

        Child health = cluster.rookery("health");
        assertThat(health.exitCode()).isEqualTo(1);
        assertThat(health.output()).contains("1 offline, 1 below-minimum and 3 under-replicated", "Brokers down: 4.");
        assertThat(cluster.rookery("broker list").result()).containsPattern("\n4 +no +no +- +- +5 +0 +- +no\n");
        assertThat(cluster.rookery("leaders elect --topic pair").exitCode()).isEqualTo(1);

        Child drain = cluster.rookery("drain 4 --throttle 10MB");
        cluster.waitFor("the drain to name its obstacle")
                .until(() -> drain.errors().contains("risky-0: there is no leader"));
        assertThat(cluster.rookery("leaders elect --topic risky --unclean").result())
                .containsPattern("risky +0 +yes");

        assertThat(drain.result()).endsWith("No replica is left on broker 4.\n");
        assertThat(cluster.rookery("health").result()).isEqualTo("Healthy: 5 partitions on 3 brokers.\n");
        assertThat(cluster.rookery("consume pair --until-end").result()).isEqualTo("kept\n");
    }

    private void create(String topic, Map<Integer, List<Integer>> replicas) {
        cluster.waitFor("topic " + topic).until(() -> {
            if (!cluster.admin().listTopics().names().get().contains(topic)) {
                cluster.admin()
                        .createTopics(List.of(new NewTopic(topic, replicas)))
                        .all()
                        .get();
            }
            return cluster.partitions(topic).stream()
                    .allMatch(partition ->
                            partition.isr().size() == partition.replicas().size());
        });
    }

    private int moving() throws Exception {
        return cluster.admin()
                .listPartitionReassignments()
                .reassignments()
                .get()
                .size();
    }

    private void awaitRunning(int brokers) {
        cluster.waitFor(brokers + " running brokers")
                .until(() -> cluster.liveBrokers().size() == brokers);
    }
}
