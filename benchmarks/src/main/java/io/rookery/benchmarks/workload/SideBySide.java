package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Sends small requests to clusters with different settings in short turns. The machine's drift then falls on all
 * alike, so that a difference of a few percent shows.
 */
record SideBySide() implements Measurement {
    private static final String TOPIC = "side-by-side";
    // One on each broker, so that a request holds one record.
    private static final int PARTITIONS = 3;
    private static final int REQUESTS_PER_FLUSH = 1500;
    private static final double TURN_SECONDS = 1;
    private static final int ACL_USERS = 5;
    private static final Map<String, String> WITH_ACLS = Map.of(
            "authorizer.class.name",
            "kafka.security.authorizer.AclAuthorizer",
            "allow.everyone.if.no.acl.found",
            "true");

    @Override
    public Map<String, Double> measure(Clusters clusters) throws Exception {
        try (var plain = new Side(clusters.start(Map.of()));
                var twin = new Side(clusters.start(ProcessCluster.WITH_METRICS));
                var untraced = new Side(clusters.start(Map.of("rookery.trace.enable", "false")));
                var guarded = new Side(clusters.start(WITH_ACLS))) {
            createAcls(guarded.cluster);
            for (Side side : List.of(plain, twin, untraced, guarded)) {
                side.createTopic();
                side.requestsPerSecond(clusters.scale().seconds(15));
            }
            return Timing.medians(
                    clusters.scale().rounds(9),
                    () -> Map.of(
                            "overhead_default_per_s", plain.requestsPerSecond(TURN_SECONDS),
                            "overhead_no_trace_per_s", untraced.requestsPerSecond(TURN_SECONDS),
                            "overhead_twin_per_s", twin.requestsPerSecond(TURN_SECONDS),
                            "overhead_scraped_per_s", twin.requestsPerSecondWhileScraped(),
                            "overhead_acls_per_s", guarded.requestsPerSecond(TURN_SECONDS)));
        }
    }

    /** Half are prefixed. One more admits the producer, so that it does not pass for want of an ACL. */
    private static void createAcls(ClusterUnderTest cluster) throws Exception {
        Stream<AclBinding> others = IntStream.range(0, cluster.scale().of(10_000, 100))
                .mapToObj(number -> allow(
                        "user-" + number % ACL_USERS,
                        number / ACL_USERS % 2 == 0 ? PatternType.LITERAL : PatternType.PREFIXED,
                        TOPIC + "-" + number / ACL_USERS));
        cluster.admin()
                .createAcls(Stream.concat(others, Stream.of(allow("ANONYMOUS", PatternType.LITERAL, TOPIC)))
                        .toList())
                .all()
                .get();
    }

    private static AclBinding allow(String user, PatternType pattern, String topic) {
        return new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, pattern),
                new AccessControlEntry("User:" + user, "*", AclOperation.ALL, AclPermissionType.ALLOW));
    }

    private static final class Side implements AutoCloseable {
        private final ClusterUnderTest cluster;
        private final KafkaProducer<byte[], byte[]> producer;
        private final ClientThreads reader = new ClientThreads();

        Side(ClusterUnderTest cluster) {
            this.cluster = cluster;
            producer = cluster.producer(Map.of("batch.size", 0, "linger.ms", 0));
        }

        /** With a consumer, since the trace notes fetches too. */
        void createTopic() throws Exception {
            reader.addReader(cluster, cluster.create(TOPIC, PARTITIONS));
        }

        double requestsPerSecond(double seconds) {
            byte[] value = new byte[100];
            long began = System.nanoTime();
            long requests = 0;
            for (; Timing.secondsSince(began) < seconds; requests += REQUESTS_PER_FLUSH) {
                ClusterUnderTest.write(
                        producer,
                        REQUESTS_PER_FLUSH,
                        index -> new ProducerRecord<>(TOPIC, index % PARTITIONS, null, value));
            }
            return requests / Timing.secondsSince(began);
        }

        /** The scrapes fall in this turn alone, or they would slow the other clusters as much. */
        double requestsPerSecondWhileScraped() throws Exception {
            var turn = new FutureTask<>(() -> requestsPerSecond(TURN_SECONDS));
            new Thread(turn).start();
            for (int broker : ProcessCluster.BROKERS) {
                cluster.processes().metrics(broker);
            }
            return turn.get();
        }

        @Override
        public void close() throws ExecutionException {
            try (cluster;
                    reader) {
                producer.close(Duration.ZERO);
            }
        }
    }
}
