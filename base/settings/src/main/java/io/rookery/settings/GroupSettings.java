package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.group;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.integersFromZero;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;

import io.rookery.protocol.ReplicationFactor;
import java.util.List;
import java.util.regex.Pattern;

/** Consumer groups and their committed offsets. */
public final class GroupSettings {
    private static final String ASSIGNOR_PACKAGE = "org.apache.kafka.coordinator.group.assignor.";

    public static final Setting<Integer> OFFSETS_PARTITIONS = broker(
            "offsets.topic.num.partitions", integers(1), 50, "The partitions that the offsets topic is created with.");
    public static final Setting<Integer> OFFSETS_REPLICATION_FACTOR = broker(
                    "offsets.topic.replication.factor",
                    integers(1, Short.MAX_VALUE).reportedAs(DataType.SHORT),
                    ReplicationFactor.DEFAULT,
                    "Its replicas. If it is set, groups do not work until this many brokers are up; if not, the topic starts on those that are, and gains replicas as brokers join.")
            .unlikeKafka(
                    "With fewer than three brokers up, the topic is created on those and gains replicas later, where Kafka has no groups until there are three. Set it to 3 to keep Kafka's default.");
    public static final Setting<Integer> OFFSETS_SEGMENT_BYTES =
            broker("offsets.topic.segment.bytes", integers(1), 104_857_600, "Its segment size.");
    public static final Setting<Integer> OFFSETS_COMPRESSION_CODEC = broker(
            "offsets.topic.compression.codec",
            integers(0, 4),
            0,
            "Its codec: 0 none, 1 gzip, 2 snappy, 3 lz4, 4 zstd.");
    public static final Setting<Integer> OFFSETS_LOAD_BUFFER_BYTES = broker(
            "offsets.load.buffer.size", integers(1), 5_242_880, "How much of it a new coordinator reads at a time.");
    public static final Setting<Integer> OFFSETS_COMMIT_TIMEOUT_MS =
            broker("offsets.commit.timeout.ms", integers(1), 5000, "How long a commit waits for its replicas.");
    public static final Setting<Integer> OFFSETS_RETENTION_MINUTES = broker(
            "offsets.retention.minutes",
            integers(1),
            10_080,
            "How long the offsets of a group without members are kept.");
    public static final Setting<Long> OFFSETS_RETENTION_CHECK_INTERVAL_MS = broker(
            "offsets.retention.check.interval.ms", longs(1), 600_000, "How often expired offsets are looked for.");
    public static final Setting<Integer> OFFSET_METADATA_MAX_BYTES =
            broker("offset.metadata.max.bytes", integers(0), 4096, "The longest note that a commit may carry.");
    public static final Setting<Integer> INITIAL_REBALANCE_DELAY_MS = broker(
            "group.initial.rebalance.delay.ms",
            integersFromZero(),
            3000,
            "How long an empty classic group waits for more members before it assigns partitions.");
    public static final Setting<Integer> MIN_SESSION_TIMEOUT_MS = broker(
            "group.min.session.timeout.ms",
            integersFromZero(),
            6000,
            "The shortest session that a member of a classic group may ask for.");
    public static final Setting<Integer> MAX_SESSION_TIMEOUT_MS = broker(
            "group.max.session.timeout.ms",
            integers(0),
            1_800_000,
            "The longest session that a member of a classic group may ask for.");
    public static final Setting<Integer> MAX_SIZE =
            broker("group.max.size", integers(1), Integer.MAX_VALUE, "The most members of a classic group.");
    public static final Setting<Integer> CONSUMER_MIN_SESSION_TIMEOUT_MS = broker(
            "group.consumer.min.session.timeout.ms",
            integers(1),
            45_000,
            "The least that consumer.session.timeout.ms may be set to.");
    public static final Setting<Integer> CONSUMER_MAX_SESSION_TIMEOUT_MS =
            broker("group.consumer.max.session.timeout.ms", integers(1), 60_000, "The most that it may be set to.");
    public static final Setting<Integer> CONSUMER_SESSION_TIMEOUT_MS = group(
                    "consumer.session.timeout.ms",
                    integers(1),
                    45_000,
                    "How long a member that uses the consumer protocol may be silent.")
            .orElse("group.consumer.session.timeout.ms")
            .between(CONSUMER_MIN_SESSION_TIMEOUT_MS, CONSUMER_MAX_SESSION_TIMEOUT_MS);
    public static final Setting<Integer> CONSUMER_MIN_HEARTBEAT_INTERVAL_MS = broker(
            "group.consumer.min.heartbeat.interval.ms",
            integers(1),
            5000,
            "The least that consumer.heartbeat.interval.ms may be set to.");
    public static final Setting<Integer> CONSUMER_MAX_HEARTBEAT_INTERVAL_MS =
            broker("group.consumer.max.heartbeat.interval.ms", integers(1), 15_000, "The most that it may be set to.");
    public static final Setting<Integer> CONSUMER_HEARTBEAT_INTERVAL_MS = group(
                    "consumer.heartbeat.interval.ms",
                    integers(1),
                    5000,
                    "How often a member that uses the consumer protocol is told to send a heartbeat.")
            .orElse("group.consumer.heartbeat.interval.ms")
            .between(CONSUMER_MIN_HEARTBEAT_INTERVAL_MS, CONSUMER_MAX_HEARTBEAT_INTERVAL_MS)
            .below(CONSUMER_SESSION_TIMEOUT_MS);
    public static final Setting<Integer> CONSUMER_MIN_ASSIGNMENT_INTERVAL_MS = broker(
            "group.consumer.min.assignment.interval.ms",
            integers(0),
            0,
            "The least that consumer.assignment.interval.ms may be set to.");
    public static final Setting<Integer> CONSUMER_MAX_ASSIGNMENT_INTERVAL_MS =
            broker("group.consumer.max.assignment.interval.ms", integers(0), 15_000, "The most that it may be set to.");
    public static final Setting<Integer> CONSUMER_ASSIGNMENT_INTERVAL_MS = group(
                    "consumer.assignment.interval.ms",
                    integers(0),
                    1000,
                    "How long after one assignment the next waits, so that members who come or go together cause only one.")
            .orElse("group.consumer.assignment.interval.ms")
            .between(CONSUMER_MIN_ASSIGNMENT_INTERVAL_MS, CONSUMER_MAX_ASSIGNMENT_INTERVAL_MS)
            .changeable();
    public static final Setting<Integer> CONSUMER_MAX_SIZE = broker(
            "group.consumer.max.size",
            integers(1),
            Integer.MAX_VALUE,
            "The most members of a group that uses the consumer protocol.");
    public static final Setting<List<String>> CONSUMER_ASSIGNORS = broker(
            "group.consumer.assignors",
            matching("uniform|range|" + Pattern.quote(ASSIGNOR_PACKAGE) + "(Uniform|Range)Assignor", "an assignor")
                    .map(name -> name.equals("range") || name.endsWith("RangeAssignor") ? "range" : "uniform")
                    .list()
                    .where(
                            names -> !names.isEmpty(),
                            "uniform, range or both, by these names or by Kafka's class names"),
            ASSIGNOR_PACKAGE + "UniformAssignor," + ASSIGNOR_PACKAGE + "RangeAssignor",
            "The assignors that such a group can choose from; the first is its default.");

    private GroupSettings() {}
}
