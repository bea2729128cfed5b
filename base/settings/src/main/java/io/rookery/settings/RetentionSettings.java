package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.oneOf;
import static io.rookery.settings.ValueTypes.positiveNumber;
import static io.rookery.settings.ValueTypes.ratio;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.List;
import java.util.concurrent.TimeUnit;

/** When old records are deleted or compacted away. */
public final class RetentionSettings {
    public static final Setting<List<CleanupPolicy>> CLEANUP_POLICY = topic(
                    "cleanup.policy",
                    oneOf(CleanupPolicy.class).list(),
                    "delete",
                    "Whether old segments are deleted, reduced to the last record of each key, or both.")
            .orElse("log.cleanup.policy");
    public static final Setting<Long> RETENTION_MS = topic(
                    "retention.ms", longs(-1), 604_800_000, "The age at which a segment is deleted; -1 is never.")
            .orElse("log.retention.ms", ageIn(MILLISECONDS), null)
            .orElse("log.retention.minutes", ageIn(MINUTES).reportedAs(DataType.INT), null)
            .orElse("log.retention.hours", ageIn(HOURS).reportedAs(DataType.INT), 168);
    public static final Setting<Long> RETENTION_BYTES = topic(
                    "retention.bytes",
                    longs(),
                    -1,
                    "The size of a partition beyond which its oldest segments are deleted; a negative value is no limit.")
            .orElse("log.retention.bytes");
    public static final Setting<Long> CHECK_INTERVAL_MS = broker(
            "log.retention.check.interval.ms", longs(1), 300_000, "How often logs are checked against those limits.");
    public static final Setting<Long> INITIAL_TASK_DELAY_MS =
            broker("log.initial.task.delay.ms", longs(0), 30_000, "How long after a start the first check runs.");
    public static final Setting<Double> MIN_CLEANABLE_RATIO = topic(
                    "min.cleanable.dirty.ratio",
                    ratio(),
                    0.5,
                    "The share of a log that must be new before it is compacted again.")
            .orElse("log.cleaner.min.cleanable.ratio");
    public static final Setting<Long> MIN_COMPACTION_LAG_MS = topic(
                    "min.compaction.lag.ms", longs(0), 0, "How long a record is safe from compaction.")
            .orElse("log.cleaner.min.compaction.lag.ms");
    public static final Setting<Long> MAX_COMPACTION_LAG_MS = topic(
                    "max.compaction.lag.ms",
                    longs(1),
                    Long.MAX_VALUE,
                    "The age at which a record is due for compaction, however little of the log is new.")
            .orElse("log.cleaner.max.compaction.lag.ms");
    public static final Setting<Long> DELETE_RETENTION_MS = topic(
                    "delete.retention.ms", longs(0), 86_400_000, "How long a tombstone outlives its first compaction.")
            .orElse("log.cleaner.delete.retention.ms");
    public static final Setting<Boolean> CLEANER_ENABLED =
            broker("log.cleaner.enable", flag(), true, "Whether this broker compacts logs.");
    public static final Setting<Integer> CLEANER_THREADS = broker(
                    "log.cleaner.threads", integers(0), 1, "How many logs are compacted at once.")
            .changeable();
    public static final Setting<Long> CLEANER_BACKOFF_MS = broker(
                    "log.cleaner.backoff.ms", longs(0), 15_000, "The pause between rounds of compaction.")
            .changeable();
    public static final Setting<Long> CLEANER_DEDUPE_BUFFER_BYTES = broker(
                    "log.cleaner.dedupe.buffer.size",
                    longs(1_048_576),
                    134_217_728,
                    "The most memory for the keys of the logs being compacted; unless it is set, also no more than an eighth of the JVM's direct memory.")
            .changeable();
    public static final Setting<Double> CLEANER_LOAD_FACTOR = broker(
                    "log.cleaner.io.buffer.load.factor", ratio(), 0.9, "How full that memory may get.")
            .changeable();
    public static final Setting<Integer> CLEANER_IO_BUFFER_BYTES = broker(
                    "log.cleaner.io.buffer.size",
                    integers(0),
                    524_288,
                    "The memory through which compaction reads and writes.")
            .changeable();
    public static final Setting<Double> CLEANER_MAX_BYTES_PER_SECOND = broker(
                    "log.cleaner.io.max.bytes.per.second",
                    positiveNumber(),
                    Double.MAX_VALUE,
                    "The most that compaction reads and writes in a second.")
            .changeable();

    private RetentionSettings() {}

    /** A broker, unlike a topic, takes any negative age as "never", and refuses 0. */
    private static ValueType<Long> ageIn(TimeUnit unit) {
        return longs().where(age -> age != 0, "a whole number, at least 1, or -1")
                .map(age -> age < 0 ? -1 : unit.toMillis(age));
    }
}
