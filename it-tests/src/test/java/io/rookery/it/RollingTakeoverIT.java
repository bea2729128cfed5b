package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.it.harness.Audit;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyTransactions;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's brokers are replaced one by one under load, and then put back. */
class RollingTakeoverIT {
    private static final String TOPIC = "orders";
    /** Consecutive hashes, so that each broker coordinates one group and one transactional id. */
    private static final List<String> APPLICATIONS = List.of("payments-a", "payments-b", "payments-c");

    private final List<SteadyTransactions> applications = new ArrayList<>();
    private ProcessCluster cluster;
    private SteadyWriter writer;
    private int swaps;

    @BeforeEach
    void startKafkaUnderLoad(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        cluster = new ProcessCluster(folder, Duration.ofSeconds(18));
        cluster.configure(id -> """
                offsets.topic.num.partitions=3
                transaction.state.log.num.partitions=3
                replica.lag.time.max.ms=30000
                """);
        cluster.startOnKafka();
        cluster.createTopic(TOPIC);
        APPLICATIONS.forEach(cluster::createTopic);
        writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, 3);
        APPLICATIONS.forEach(name -> applications.add(new SteadyTransactions(cluster.bootstrapServers(), name)));
    }

    @AfterEach
    void stop() {
        applications.forEach(SteadyTransactions::close);
        try (var closing = cluster) {
            writer.close();
        }
    }

    @Test
    void thereAndBackLosesDoublesAndReordersNothing() throws Exception {
        awaitProgress();
        assertThat(cluster.takeover("check", 1).result()).contains("Ready");

        // The controller goes last in both directions, so each kind of broker works under the other kind's.
        for (int step = 0; step < BROKERS.size(); step++) {
            int next = cluster.waitFor("a broker that is safe to stop")
                    .until(() -> status().get("next").asInt(), BROKERS::contains);
            swap(next, () -> cluster.start(next));
        }
        assertThat(status().findValuesAsText("runs")).containsOnly("rookery");
        assertThat(status().get("finished").asBoolean()).isFalse();

        int controller = cluster.controller();
        for (int id : BROKERS.stream()
                .sorted(Comparator.comparing(id -> id == controller))
                .toList()) {
            swap(id, () -> cluster.startKafka(id));
        }
        assertThat(status().findValuesAsText("runs")).containsOnly("kafka");

        for (SteadyTransactions application : applications) {
            application.finishAndVerify();
        }
        Audit.verify(cluster, TOPIC, writer.finish());
    }

    private void swap(int id, ProcessCluster.Fault start) throws Exception {
        cluster.stop(id);
        start.strike();
        for (String topic : cluster.waitFor("the topics").until(this::topics, topics -> topics.contains(TOPIC))) {
            cluster.waitFor(topic + " in sync").until(() -> cluster.isInSync(topic));
        }
        cluster.awaitEveryBrokerLeading(TOPIC);
        awaitProgress();
        administer("scratch-" + swaps++);
    }

    private Set<String> topics() throws Exception {
        return cluster.admin()
                .listTopics(new ListTopicsOptions().listInternal(true))
                .names()
                .get();
    }

    /** Each step needs the controller and the other brokers to understand each other. */
    private void administer(String topic) throws Exception {
        Admin admin = cluster.admin();
        cluster.createTopic(topic);
        var move = Map.of(new TopicPartition(topic, 0), Optional.of(new NewPartitionReassignment(List.of(3, 2))));
        cluster.waitFor("the move").until(() -> {
            admin.alterPartitionReassignments(move).all().get();
            return !Files.exists(cluster.logDirectory(1).resolve(topic + "-0"));
        });
        cluster.waitFor("the deletion").until(() -> {
            admin.deleteTopics(List.of(topic));
            return !topics().contains(topic)
                    && BROKERS.stream()
                            .noneMatch(
                                    id -> Files.exists(cluster.logDirectory(id).resolve(topic + "-1")));
        });
    }

    private void awaitProgress() throws Exception {
        writer.awaitProgress();
        for (SteadyTransactions application : applications) {
            application.awaitProgress();
        }
    }

    private JsonNode status() throws IOException {
        return new ObjectMapper().readTree(cluster.takeover("status --json", 1).result());
    }
}
