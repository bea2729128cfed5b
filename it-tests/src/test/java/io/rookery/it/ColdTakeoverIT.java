package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Legacy;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.RealKafka;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Each side starts on all that the other has left, from brokers that were stopped and brokers that were killed. */
class ColdTakeoverIT {
    private static final String TOPIC = "orders";

    private final int firstLoginPort = Ports.free(BROKERS.size());

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void rookeryStartsOnWhatKafkaLeftAndKafkaOnWhatRookeryLeft() throws Exception {
        try (var cluster = new ProcessCluster(folder, Duration.ofSeconds(6))) {
            cluster.configure(id -> settings(cluster, id));
            cluster.startOnKafka();
            cluster.createTopic(TOPIC);
            try (var writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, 3, ColdTakeoverIT::oneAtATime);
                    var kafkas = new Legacy(cluster, "kafka", Ports.HOST + ":" + firstLoginPort);
                    var rookerys = new Legacy(cluster, "rookery", Ports.HOST + ":" + firstLoginPort)) {
                writer.awaitProgress();
                leave(cluster, kafkas);
                for (int id : BROKERS) {
                    cluster.start(id);
                }
                kafkas.verify();
                writer.awaitProgress();

                leave(cluster, rookerys);
                assertThatKafkaCanDump(cluster.logDirectory(Legacy.STOPPED_BROKER));
                for (int id : BROKERS) {
                    cluster.startKafka(id);
                }
                rookerys.verify();
                writer.awaitProgress();
                Audit.verify(cluster, TOPIC, writer.finish());
            }
        }
    }

    /** A Kafka that starts remembers one batch of each producer, and would store the retry of an earlier one twice. */
    private static Map<String, Object> oneAtATime(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        return all;
    }

    private String settings(ProcessCluster cluster, int id) {
        return """
                listeners=PLAINTEXT://%s,SASL_PLAINTEXT://%s:%d
                sasl.enabled.mechanisms=SCRAM-SHA-256
                listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
                authorizer.class.name=kafka.security.authorizer.AclAuthorizer
                super.users=User:ANONYMOUS
                transaction.state.log.num.partitions=1
                log.cleaner.backoff.ms=200
                log.cleaner.dedupe.buffer.size=2000000
                replica.fetch.max.bytes=20000
                """.formatted(cluster.address(id), Ports.HOST, firstLoginPort + id - 1);
    }

    private static void leave(ProcessCluster cluster, Legacy legacy) throws Exception {
        legacy.build();
        cluster.stop(Legacy.STOPPED_BROKER);
        legacy.beginDeletion();
        BROKERS.stream().filter(id -> id != Legacy.STOPPED_BROKER).forEach(cluster::kill);
    }

    private void assertThatKafkaCanDump(Path directory) throws IOException {
        assertThat(dump(directory, "glob:**.{index,timeindex,txnindex,snapshot}", "--verify-index-only"))
                .contains("lastStableOffset", "producerEpoch");
        assertThat(dump(directory, "glob:**.log", "--deep-iteration"))
                .contains("isvalid: true", "endTxnMarker: ABORT")
                .doesNotContain("isvalid: false", "invalid bytes");
        assertThat(dump(directory, "glob:**/__consumer_offsets-0/*.log", "--offsets-decoder"))
                .contains("rookery-readers");
        assertThat(dump(directory, "glob:**/__transaction_state-0/*.log", "--transaction-log-decoder"))
                .contains("rookery-open", "Ongoing");
    }

    private String dump(Path directory, String pattern, String option) throws IOException {
        try (var children = new Children(folder);
                Stream<Path> all = Files.walk(directory)) {
            List<Path> files = all.filter(directory.getFileSystem().getPathMatcher(pattern)::matches)
                    .toList();
            Child tool = children.start("dump" + option, RealKafka.dumpLog(files, option));
            String output = tool.result();
            // A compacted log has gaps, which the tool mentions in the same place as faults.
            assertThat(tool.errors().lines())
                    .noneMatch(line -> !line.matches(
                            "Non-consecutive offsets in .*-table-0.*|.* is followed by .*|\\S+ \\[main] INFO .*"));
            return output;
        }
    }
}
