package io.rookery.queues.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.group;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.oneOf;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.protocol.TopicNames;
import io.rookery.settings.DataType;
import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import java.util.Optional;

/** Share groups and their dead letters, with the names, defaults and bounds of Kafka 4.4. */
public final class ShareSettings implements FeatureSettings {
    /** Whether the records of open and aborted transactions are handed out. */
    public enum Isolation {
        READ_UNCOMMITTED,
        READ_COMMITTED
    }

    public static final Setting<ShareOffsetReset> AUTO_OFFSET_RESET = group(
            "share.auto.offset.reset",
            ShareOffsetReset.TYPE,
            "latest",
            "Where the group starts in a topic that is new to it. A partition that is added later is read from its beginning.");
    public static final Setting<Isolation> ISOLATION_LEVEL = group(
            "share.isolation.level",
            oneOf(Isolation.class),
            "read_uncommitted",
            "Whether members get the records of open and aborted transactions.");
    public static final Setting<Integer> MIN_RECORD_LOCK_DURATION_MS = broker(
            "group.share.min.record.lock.duration.ms",
            integers(1000, 30_000),
            15_000,
            "The least that share.record.lock.duration.ms may be set to.");
    public static final Setting<Integer> MAX_RECORD_LOCK_DURATION_MS = broker(
            "group.share.max.record.lock.duration.ms",
            integers(30_000, 3_600_000),
            60_000,
            "The most that it may be set to.");
    public static final Setting<Integer> RECORD_LOCK_DURATION_MS = group(
                    "share.record.lock.duration.ms",
                    integers(1000, 3_600_000),
                    30_000,
                    "How long a member may hold a record before it is handed out again.")
            .orElse("group.share.record.lock.duration.ms")
            .between(MIN_RECORD_LOCK_DURATION_MS, MAX_RECORD_LOCK_DURATION_MS);
    public static final Setting<Boolean> RENEW_ACKNOWLEDGE =
            group("share.renew.acknowledge.enable", flag(), true, "Whether a member may start a record's lock again.");
    public static final Setting<Integer> MIN_DELIVERY_COUNT_LIMIT = broker(
            "group.share.min.delivery.count.limit",
            integers(2, 5),
            2,
            "The least that share.delivery.count.limit may be set to.");
    public static final Setting<Integer> MAX_DELIVERY_COUNT_LIMIT =
            broker("group.share.max.delivery.count.limit", integers(5, 25), 10, "The most that it may be set to.");
    public static final Setting<Integer> DELIVERY_COUNT_LIMIT = group(
                    "share.delivery.count.limit",
                    integers(2, 25),
                    5,
                    "How often a record is handed out before the group gives it up.")
            .orElse("group.share.delivery.count.limit")
            .between(MIN_DELIVERY_COUNT_LIMIT, MAX_DELIVERY_COUNT_LIMIT);
    public static final Setting<Integer> MIN_PARTITION_RECORD_LOCKS = broker(
            "group.share.min.partition.max.record.locks",
            integers(100, 2000),
            100,
            "The least that share.partition.max.record.locks may be set to.");
    public static final Setting<Integer> MAX_PARTITION_RECORD_LOCKS = broker(
            "group.share.max.partition.max.record.locks",
            integers(2000, 10_000),
            4000,
            "The most that it may be set to.");
    public static final Setting<Integer> PARTITION_RECORD_LOCKS = group(
                    "share.partition.max.record.locks",
                    integers(100, 10_000),
                    2000,
                    "The most records of one partition that the group's members hold at once.")
            .orElse("group.share.partition.max.record.locks")
            .between(MIN_PARTITION_RECORD_LOCKS, MAX_PARTITION_RECORD_LOCKS);
    public static final Setting<Integer> MIN_SESSION_TIMEOUT_MS = broker(
            "group.share.min.session.timeout.ms",
            integers(1),
            45_000,
            "The least that share.session.timeout.ms may be set to.");
    public static final Setting<Integer> MAX_SESSION_TIMEOUT_MS =
            broker("group.share.max.session.timeout.ms", integers(1), 60_000, "The most that it may be set to.");
    public static final Setting<Integer> SESSION_TIMEOUT_MS = group(
                    "share.session.timeout.ms", integers(1), 45_000, "How long a member may be silent.")
            .orElse("group.share.session.timeout.ms")
            .between(MIN_SESSION_TIMEOUT_MS, MAX_SESSION_TIMEOUT_MS);
    public static final Setting<Integer> MIN_HEARTBEAT_INTERVAL_MS = broker(
            "group.share.min.heartbeat.interval.ms",
            integers(1),
            5000,
            "The least that share.heartbeat.interval.ms may be set to.");
    public static final Setting<Integer> MAX_HEARTBEAT_INTERVAL_MS =
            broker("group.share.max.heartbeat.interval.ms", integers(1), 15_000, "The most that it may be set to.");
    public static final Setting<Integer> HEARTBEAT_INTERVAL_MS = group(
                    "share.heartbeat.interval.ms", integers(1), 5000, "How often a member is told to send a heartbeat.")
            .orElse("group.share.heartbeat.interval.ms")
            .between(MIN_HEARTBEAT_INTERVAL_MS, MAX_HEARTBEAT_INTERVAL_MS)
            .below(SESSION_TIMEOUT_MS);
    public static final Setting<Integer> MIN_ASSIGNMENT_INTERVAL_MS = broker(
            "group.share.min.assignment.interval.ms",
            integers(0),
            0,
            "The least that share.assignment.interval.ms may be set to.");
    public static final Setting<Integer> MAX_ASSIGNMENT_INTERVAL_MS =
            broker("group.share.max.assignment.interval.ms", integers(0), 15_000, "The most that it may be set to.");
    public static final Setting<Integer> ASSIGNMENT_INTERVAL_MS = group(
                    "share.assignment.interval.ms",
                    integers(0),
                    1000,
                    "How long after one assignment the next waits, so that members who come or go together cause only one.")
            .orElse("group.share.assignment.interval.ms")
            .between(MIN_ASSIGNMENT_INTERVAL_MS, MAX_ASSIGNMENT_INTERVAL_MS)
            .changeable();
    public static final Setting<Integer> MAX_SIZE = broker(
            "group.share.max.size",
            integers(1, 1000).reportedAs(DataType.SHORT),
            200,
            "The most members of a share group.");
    public static final Setting<Integer> MAX_SHARE_SESSIONS = broker(
            "group.share.max.share.sessions",
            integers(1),
            2000,
            "The most share sessions on the broker. A member has one on each broker that leads a partition of its assignment.");
    public static final Setting<Optional<String>> DEAD_LETTER_TOPIC = group(
            "errors.deadletterqueue.topic.name",
            matching(
                            "(?!__|\\.\\.?$)[a-zA-Z0-9._-]{1," + TopicNames.MAX_LENGTH + "}",
                            "the name of a topic that does not start with two underscores")
                    .optional(),
            "",
            "The topic for records that are rejected, or have been handed out too often. Without one they are skipped.");
    public static final Setting<Boolean> DEAD_LETTER_COPY = group(
            "errors.deadletterqueue.copy.record.enable",
            flag(),
            false,
            "Whether a dead letter has the record's key and value, besides the headers that say where it came from.");
    public static final Setting<String> DEAD_LETTER_PREFIX = broker(
                    "errors.deadletterqueue.topic.name.prefix",
                    text(),
                    "dlq.",
                    "What the name of a dead-letter topic must start with.")
            .changeable();
    public static final Setting<Boolean> DEAD_LETTER_AUTO_CREATE = broker(
                    "errors.deadletterqueue.auto.create.topics.enable",
                    flag(),
                    false,
                    "Whether a dead-letter topic that does not exist is created.")
            .changeable();
}
