package io.rookery.it.upgrade;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** What {@link DataSetWriter} has a release store, and {@link ReleasedDataIT} expects to find. */
final class DataSet {
    static final int BROKERS = 2;

    static final List<TopicPartition> ORDERS =
            List.of(new TopicPartition("orders", 0), new TopicPartition("orders", 1));
    static final TopicPartition PRICES = new TopicPartition("prices", 0);
    static final TopicPartition PAYMENTS = new TopicPartition("payments", 0);

    static final Map<String, Map<Integer, List<Integer>>> ASSIGNMENTS = Map.of(
            "orders", Map.of(0, List.of(1, 2), 1, List.of(2, 1)),
            // One replica, so that no second copy can be compacted further than the first.
            "prices", Map.of(0, List.of(2)),
            "payments", Map.of(0, List.of(1, 2)));
    static final Map<String, Map<String, String>> TOPIC_SETTINGS = Map.of(
            "orders", Map.of("retention.ms", "-1", "segment.bytes", "400"),
            "prices",
                    Map.of(
                            "cleanup.policy", "compact",
                            "segment.bytes", "200",
                            "min.cleanable.dirty.ratio", "0.01",
                            "delete.retention.ms",
                                    String.valueOf(Duration.ofDays(365_000).toMillis())),
            "payments", Map.of("retention.ms", "-1"));
    static final Map<String, String> CLUSTER_SETTINGS = Map.of("message.max.bytes", "2000000");

    static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    static final int ORDERS_PER_CODEC = 3;
    static final int ORDER_COUNT = CODECS.size() * ORDERS_PER_CODEC;

    /** The last four have keys of their own, so that all the others are in closed segments. */
    static final List<Entry> PRICES_WRITTEN = List.of(
            new Entry(0, "apple", "1"),
            new Entry(1, "pear", "2"),
            new Entry(2, "plum", "3"),
            new Entry(3, "apple", "4"),
            new Entry(4, "fig", "5"),
            new Entry(5, "pear", null),
            new Entry(6, "apple", "6"),
            new Entry(7, "kiwi", "7"),
            new Entry(8, "lime", "8"),
            new Entry(9, "date", "9"),
            new Entry(10, "sloe", "10"));

    static final List<Entry> PRICES_COMPACTED = PRICES_WRITTEN.stream()
            .filter(entry -> !List.of(0L, 1L, 3L).contains(entry.offset()))
            .toList();

    // Each key is a transactional id. Offsets 1 and 3 are the markers.
    static final Entry COMMITTED = new Entry(0, "committed", "10");
    static final Entry ABORTED = new Entry(2, "aborted", "20");
    static final Entry OPEN_TO_COMMIT = new Entry(4, "open-to-commit", "30");
    static final Entry OPEN_TO_ABORT = new Entry(5, "open-to-abort", "40");
    /** Each transaction also commits an offset for this group. */
    static final String TRANSACTIONAL_GROUP = "copier";

    /** Each is the name of a protocol, and of a group that uses it. */
    static final List<String> GROUPS = List.of("classic", "consumer");

    static final String INSTANCE_ID = "reader-1";
    static final Map<TopicPartition, OffsetAndMetadata> GROUP_OFFSETS =
            Map.of(ORDERS.get(0), new OffsetAndMetadata(7, "a note"), ORDERS.get(1), new OffsetAndMetadata(11));

    static final String USER = "alice";
    static final String PASSWORD = "alice-secret";
    static final AclBinding ACL = new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, "ord", PatternType.PREFIXED),
            new AccessControlEntry("User:" + USER, "*", AclOperation.READ, AclPermissionType.ALLOW));
    static final ClientQuotaEntity QUOTA_ENTITY = new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, USER));
    static final Map<String, Double> QUOTA = Map.of("producer_byte_rate", 1_000_000.0);

    private static final String LONGEST_SESSION_MILLIS = "1800000";

    /** For the brokers that write and those that read. */
    static final Map<String, String> BROKER_SETTINGS = Map.of(
            "authorizer.class.name", "kafka.security.authorizer.AclAuthorizer",
            "super.users", "User:ANONYMOUS",
            "group.initial.rebalance.delay.ms", "0",
            "group.consumer.session.timeout.ms", LONGEST_SESSION_MILLIS,
            "group.consumer.max.session.timeout.ms", LONGEST_SESSION_MILLIS);

    private DataSet() {}

    /** A record at its offset. Its timestamp and its header follow from the offset. */
    record Entry(long offset, String key, String value, long timestamp, String header) {
        private static final long FIRST_TIMESTAMP = 1_600_000_000_000L;

        Entry(long offset, String key, String value) {
            this(offset, key, value, FIRST_TIMESTAMP + offset, "header-" + offset);
        }

        static Entry of(ConsumerRecord<String, String> record) {
            String header = new String(record.headers().lastHeader("origin").value(), UTF_8);
            return new Entry(record.offset(), record.key(), record.value(), record.timestamp(), header);
        }

        /** Returns the offset that the record was given. */
        long send(KafkaProducer<String, String> producer, TopicPartition to)
                throws ExecutionException, InterruptedException {
            var headers = new RecordHeaders().add("origin", header.getBytes(UTF_8));
            return producer.send(new ProducerRecord<>(to.topic(), to.partition(), timestamp, key, value, headers))
                    .get()
                    .offset();
        }

        /** What the transaction that wrote this record commits for the transactional group. */
        OffsetAndMetadata commit() {
            return new OffsetAndMetadata(offset, key);
        }
    }

    static List<Entry> orders(TopicPartition partition) {
        return IntStream.range(0, ORDER_COUNT)
                .mapToObj(offset -> new Entry(offset, "order-" + offset, "in " + partition))
                .toList();
    }

    static KafkaProducer<String, String> producer(String servers, Map<String, String> settings) {
        return new KafkaProducer<>(client(servers, settings), new StringSerializer(), new StringSerializer());
    }

    /** A static member, which stays in its group when it closes. */
    static KafkaConsumer<String, String> member(String servers, String group) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "group.id", group,
                "group.protocol", group,
                "group.instance.id", INSTANCE_ID,
                "enable.auto.commit", "false",
                "auto.offset.reset", "earliest"));
        if (group.equals("classic")) {
            settings.put("session.timeout.ms", LONGEST_SESSION_MILLIS);
        }
        return consumer(servers, settings);
    }

    /** All that a consumer with these settings can read of the partition. */
    static List<Entry> read(String servers, TopicPartition partition, Map<String, String> settings) {
        try (var consumer = consumer(servers, settings)) {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            List<Entry> entries = new ArrayList<>();
            waitFor("the end of " + partition).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> entries.add(Entry.of(record)));
                return consumer.position(partition) >= end;
            });
            return entries;
        }
    }

    static Map<String, Object> client(String servers, Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", servers);
        return all;
    }

    static KafkaConsumer<String, String> consumer(String servers, Map<String, String> settings) {
        return new KafkaConsumer<>(client(servers, settings), new StringDeserializer(), new StringDeserializer());
    }
}
