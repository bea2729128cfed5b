package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Patience;
import io.rookery.it.harness.ProcessCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Groups commit as fast as they can while their coordinator is killed. No committed offset goes back. */
class CoordinatorFailoverIT {
    private static final String TOPIC = "ledger";
    private static final String OFFSETS = "__consumer_offsets";
    private static final int GROUPS = 6;
    private static final int PARTITIONS = 3;
    private static final int COMMITS_BETWEEN_FAULTS = 100;

    private final ExecutorService threads = Executors.newFixedThreadPool(GROUPS);
    private final List<AtomicLong> commits =
            Stream.generate(AtomicLong::new).limit(GROUPS).toList();
    private final List<CompletableFuture<Void>> committers = new ArrayList<>();
    private volatile boolean finished;

    @Test
    void noCommittedOffsetGoesBack(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.start();
            cluster.createTopic(TOPIC);
            for (AtomicLong count : commits) {
                String group = "group-" + committers.size();
                committers.add(CompletableFuture.runAsync(() -> commitAndCheck(cluster, group, count), threads));
            }
            awaitProgress();

            // In the second round, a broker that has been killed before may take over.
            for (int round = 0; round < 2; round++) {
                int coordinator = cluster.waitFor("a coordinator with all its replicas")
                        .until(
                                () -> cluster.isInSync(OFFSETS)
                                        ? cluster.partitions(OFFSETS)
                                                .get(0)
                                                .leader()
                                                .id()
                                        : -1,
                                id -> id > 0);
                cluster.kill(coordinator);
                awaitProgress();
                cluster.start(coordinator);
            }
            awaitProgress();

            finished = true;
            committers.forEach(CompletableFuture::join);
        } finally {
            threads.shutdownNow();
        }
    }

    /** Commits go to the partitions in turn, so a lost one is not covered up by the commit that is sent again. */
    private void commitAndCheck(ProcessCluster cluster, String group, AtomicLong count) {
        Map<String, Object> settings = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ConsumerConfig.GROUP_ID_CONFIG,
                group,
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false);
        Map<TopicPartition, OffsetAndMetadata> acknowledged = new HashMap<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            while (!finished) {
                long offset = count.get();
                var commit =
                        Map.of(new TopicPartition(TOPIC, (int) (offset % PARTITIONS)), new OffsetAndMetadata(offset));
                consumer.commitSync(commit, Patience.LIMIT);
                acknowledged.putAll(commit);
                assertThat(consumer.committed(acknowledged.keySet(), Patience.LIMIT))
                        .isEqualTo(acknowledged);
                count.incrementAndGet();
            }
        }
    }

    private void awaitProgress() {
        List<Long> goals = commits.stream()
                .map(count -> count.get() + COMMITS_BETWEEN_FAULTS)
                .toList();
        waitFor("more commits in every group")
                .failFast(() -> committers.forEach(committer -> committer.getNow(null)))
                .until(() -> IntStream.range(0, GROUPS)
                        .allMatch(group -> commits.get(group).get() >= goals.get(group)));
    }
}
