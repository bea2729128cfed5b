package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.DockerClient;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.SteadyWriter;
import io.rookery.it.harness.SteadyWriter.Entry;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.ComposeContainer;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.ContainerState;

/** docker/compose.yaml, as it is shipped. */
@Tag("containers")
@EnabledIfEnvironmentVariable(
        named = "DOCKER_HOST",
        matches = ".+",
        disabledReason = "DOCKER_HOST names no container engine")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ComposeIT {
    private static final String BOOTSTRAP = "127.0.0.1:9092,127.0.0.1:9093,127.0.0.1:9094";
    private static final List<String> BROKERS = List.of("broker-1", "broker-2", "broker-3");
    private static final List<String> ENSEMBLE = List.of("zookeeper-1", "zookeeper-2", "zookeeper-3");
    private static final String TOPIC = "ledger";
    private static final int PARTITIONS = 3;
    private static final long ENDED_BY_SIGTERM = 143;

    /** An engine that reaches no registry can offer a base image under this name. */
    private static final String LOCAL_JRE = "localhost/jre:17";

    private DockerClient engine;
    private ComposeContainer compose;
    private Admin admin;

    @BeforeAll
    void up() {
        engine = DockerClientFactory.instance().client();
        admin = Admin.create(
                Map.of("bootstrap.servers", BOOTSTRAP, "request.timeout.ms", 2000, "default.api.timeout.ms", 10_000));
        compose = new ComposeContainer(new File("../docker/compose.yaml"))
                .withPull(false)
                .withBuild(true)
                .withRemoveVolumes(true);
        if (!engine.listImagesCmd().withReferenceFilter(LOCAL_JRE).exec().isEmpty()) {
            compose.withEnv("ROOKERY_JRE_IMAGE", System.getenv().getOrDefault("ROOKERY_JRE_IMAGE", LOCAL_JRE));
        }
        compose.start();
        Stream.concat(ENSEMBLE.stream(), BROKERS.stream()).forEach(this::awaitHealthy);
    }

    @AfterAll
    void down() {
        admin.close(Duration.ZERO);
        compose.stop();
    }

    @Test
    void killingABrokerAndAZooKeeperServerLosesNothing() throws Exception {
        admin.createTopics(List.of(new NewTopic(TOPIC, Optional.of(PARTITIONS), Optional.empty())))
                .all()
                .get();
        awaitAllInSync();
        try (var writer = new SteadyWriter(BOOTSTRAP, TOPIC, PARTITIONS)) {
            writer.awaitProgress();
            String victim = "broker-" + partitions().get(0).leader().id();

            engine.killContainerCmd(id(victim)).exec();
            writer.awaitProgress();
            engine.killContainerCmd(id("zookeeper-3")).exec();
            for (String killed : List.of(victim, "zookeeper-3")) {
                engine.startContainerCmd(id(killed)).exec();
                awaitHealthy(killed);
            }
            awaitAllInSync();
            writer.awaitProgress();

            List<List<Entry>> acknowledged = writer.finish();
            for (int partition = 0; partition < PARTITIONS; partition++) {
                assertThat(read(partition, acknowledged.get(partition).size())).isEqualTo(acknowledged.get(partition));
            }
        }
    }

    @Test
    void aContainerReachesTheBrokersByServiceName() throws Exception {
        assertThat(shell("zookeeper-1", """
                echo hello | rookery produce greetings --bootstrap-server broker-2:9092 &&
                rookery consume greetings --group readers --from-beginning --max-messages 1 --bootstrap-server broker-3:9092
                """)).isEqualTo("hello\n");
    }

    @Test
    void theHostReachesEachBrokersHttpListener() {
        for (int port : List.of(8092, 8093, 8094)) {
            waitFor("the broker at " + port + " to be ready")
                    .ignoreExceptions()
                    .until(() -> Http.get(port, "/health/ready").statusCode() == 200);
        }
    }

    @Test
    void aBrokerIsUnprivilegedAndSizesItsHeapFromItsMemory() throws Exception {
        assertThat(shell("broker-1", "stat -c %u /proc/1")).isEqualTo("10001\n");
        assertThat(shell("broker-1", "ROOKERY_JAVA_OPTS='-XX:MaxRAM=2g -XX:+PrintFlagsFinal -version' rookery broker"))
                .containsPattern(" MaxHeapSize += " + 512 * 1024 * 1024 + " ");
    }

    @Test
    void aBrokerThatIsNotAmongTheLiveOnesIsUnhealthy() throws Exception {
        String checkForAnother = """
                echo broker 127.0.0.1 9092 4 >/tmp/other
                script=$(</opt/rookery/bin/rookery-health)
                ! bash -c "${script/rookery-server/other}"
                """;

        assertThat(shell("broker-1", checkForAnother)).contains("Broker 4 is not among the live brokers");
    }

    @Test
    void variablesAreCheckedLikeTheFile() throws Exception {
        assertThat(shell("broker-1", "! ROOKERY_EVENT_LOOPS=many rookery broker /etc/rookery/server.properties 2>&1"))
                .startsWith("rookery: ")
                .contains("rookery.event.loops", "many");
    }

    @Test
    void aBrokerStopsCleanly() {
        engine.stopContainerCmd(id("broker-2")).withTimeout(60).exec();
        assertThat(service("broker-2").getCurrentContainerInfo().getState().getExitCodeLong())
                .isEqualTo(ENDED_BY_SIGTERM);
        assertThat(service("broker-2").getLogs()).doesNotContain("ERROR", "Ignoring");

        engine.startContainerCmd(id("broker-2")).exec();
        awaitHealthy("broker-2");
    }

    private List<Entry> read(int index, int count) {
        var partition = new TopicPartition(TOPIC, index);
        try (var consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", BOOTSTRAP, "max.poll.records", Integer.MAX_VALUE),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            List<Entry> entries = new ArrayList<>();
            waitFor("the records of " + partition).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> entries.add(new Entry(record.offset(), record.value())));
                return entries.size() >= count;
            });
            return entries;
        }
    }

    private List<TopicPartitionInfo> partitions() throws Exception {
        return admin.describeTopics(List.of(TOPIC))
                .allTopicNames()
                .get()
                .get(TOPIC)
                .partitions();
    }

    private void awaitAllInSync() {
        waitFor("all replicas in sync")
                .ignoreExceptions()
                .until(() -> partitions().stream()
                        .allMatch(partition -> partition.isr().size() == BROKERS.size()));
    }

    /** Asks the check itself, because the engine's verdict may date from before a restart. */
    private void awaitHealthy(String name) {
        waitFor(name + " to be healthy")
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() -> assertThat(
                                service(name).execInContainer("rookery-health").getExitCode())
                        .as(() -> service(name).getLogs())
                        .isZero());
    }

    private String shell(String name, String script) throws Exception {
        ExecResult result = service(name).execInContainer("bash", "-c", script);
        assertThat(result.getExitCode()).as(result::toString).isZero();
        return result.getStdout();
    }

    private String id(String name) {
        return service(name).getContainerId();
    }

    private ContainerState service(String name) {
        return compose.getContainerByServiceName(name + "-1").orElseThrow();
    }
}
