package io.rookery.it;

import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.GROUP_ID_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.GROUP_PROTOCOL_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Real consumers take a live group to the KIP-848 protocol and back, one restart at a time, while records flow. */
class GroupMigrationIT {
    private static final String TOPIC = "ledger";
    private static final String GROUP = "billing";
    private static final int PARTITIONS = 3;
    private static final Map<String, Object> EAGER = Map.of(HEARTBEAT_INTERVAL_MS_CONFIG, 200);
    private static final Map<String, Object> MODERN = Map.of(GROUP_PROTOCOL_CONFIG, "consumer");
    private static final Map<String, Object> COOPERATIVE = Map.of(
            HEARTBEAT_INTERVAL_MS_CONFIG,
            200,
            PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            CooperativeStickyAssignor.class.getName());

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Deque<Member> members = new ArrayDeque<>();
    private final Map<TopicPartition, Member> owners = new ConcurrentHashMap<>();
    private final Map<Integer, Long> nextOffsets = new ConcurrentHashMap<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();

    @Test
    void noPartitionHasTwoOwnersAndEachRecordIsReadOnce(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.start();
            cluster.createTopic(TOPIC);
            try (var writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, PARTITIONS)) {
                writer.awaitProgress();
                IntStream.range(0, PARTITIONS).forEach(i -> members.add(new Member(cluster, EAGER)));
                awaitSettled(cluster, GroupType.CLASSIC);

                for (int left = PARTITIONS; left > 0; left--) {
                    restartOldest(cluster, MODERN);
                    awaitSettled(cluster, GroupType.CONSUMER);
                }
                for (int left = PARTITIONS; left > 0; left--) {
                    restartOldest(cluster, COOPERATIVE);
                    awaitSettled(cluster, left > 1 ? GroupType.CONSUMER : GroupType.CLASSIC);
                }
                members.forEach(Member::stop);
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private void restartOldest(ProcessCluster cluster, Map<String, Object> protocol) {
        members.remove().stop();
        members.add(new Member(cluster, protocol));
    }

    /** Waits until each member owns a partition and has read from it. */
    private void awaitSettled(ProcessCluster cluster, GroupType type) {
        cluster.waitFor("a stable group of type " + type).until(() -> !faults.isEmpty() || isSettled(cluster, type));
        Map<Integer, Long> before = Map.copyOf(nextOffsets);
        cluster.waitFor("new records from every partition")
                .until(() -> !faults.isEmpty()
                        || IntStream.range(0, PARTITIONS)
                                .allMatch(
                                        index -> nextOffsets.getOrDefault(index, 0L) > before.getOrDefault(index, 0L)));
        assertThat(faults).isEmpty();
    }

    private boolean isSettled(ProcessCluster cluster, GroupType type) throws Exception {
        ConsumerGroupDescription group = cluster.admin()
                .describeConsumerGroups(List.of(GROUP))
                .all()
                .get()
                .get(GROUP);
        return group.type() == type
                && group.groupState() == GroupState.STABLE
                && group.members().size() == PARTITIONS
                && owners.values().containsAll(members);
    }

    /** A consumer on its own thread, which commits when it gives up partitions. */
    private final class Member implements ConsumerRebalanceListener {
        private final KafkaConsumer<byte[], byte[]> consumer;
        private final CompletableFuture<Void> ended;
        private volatile boolean stopping;

        Member(ProcessCluster cluster, Map<String, Object> protocol) {
            Map<String, Object> settings = new HashMap<>(protocol);
            settings.put(BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers());
            settings.put(GROUP_ID_CONFIG, GROUP);
            settings.put(AUTO_OFFSET_RESET_CONFIG, "earliest");
            settings.put(ENABLE_AUTO_COMMIT_CONFIG, false);
            consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            ended = CompletableFuture.runAsync(this::read, threads);
        }

        void stop() {
            stopping = true;
            ended.join();
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            for (TopicPartition partition : partitions) {
                if (owners.putIfAbsent(partition, this) != null) {
                    faults.add(partition + " has two owners");
                }
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            consumer.commitSync();
            partitions.forEach(partition -> owners.remove(partition, this));
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            faults.add("a member was thrown out while it had " + partitions);
        }

        private void read() {
            try (consumer) {
                consumer.subscribe(List.of(TOPIC), this);
                while (!stopping) {
                    for (var record : consumer.poll(Duration.ofMillis(100))) {
                        long expected = nextOffsets.getOrDefault(record.partition(), 0L);
                        if (record.offset() != expected) {
                            faults.add("partition %d gave offset %d, not %d"
                                    .formatted(record.partition(), record.offset(), expected));
                        }
                        nextOffsets.put(record.partition(), record.offset() + 1);
                    }
                }
            } catch (RuntimeException failure) {
                faults.add(failure + ", caused by " + failure.getCause());
            }
        }
    }
}
