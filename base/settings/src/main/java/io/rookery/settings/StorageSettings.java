package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.millisIn;
import static java.util.concurrent.TimeUnit.HOURS;

import java.nio.file.Path;
import java.util.List;

/** Log directories, segments, indexes and flushing. */
public final class StorageSettings {
    private static final ValueType<List<Path>> DIRECTORIES = matching("\\P{Cc}+", "a path")
            .map(Path::of)
            .list()
            .where(paths -> !paths.isEmpty(), "a path, or several with commas between them, with any backslash doubled")
            .reportedAs(DataType.STRING);

    public static final Setting<List<Path>> LOG_DIRECTORIES = broker(
                    "log.dirs",
                    DIRECTORIES,
                    null,
                    "The directories that hold the partitions, usually one for each disk. While it is not set, a broker whose data is in /tmp/kafka-logs keeps it there.")
            .orElse("log.dir", DIRECTORIES, "~/" + DefaultLogDirectory.IN_HOME)
            .unlikeKafka(
                    "Data that is in /tmp/kafka-logs stays there, but a new broker keeps its data in ~/rookery-data, where Kafka would not find it. Set it to the folder that you want.");
    public static final Setting<Integer> RECOVERY_THREADS = broker(
                    "num.recovery.threads.per.data.dir",
                    integers(1),
                    1,
                    "The threads that load each directory at a start.")
            .changeable();
    public static final Setting<Integer> MAX_OPEN_FILES = broker(
            "rookery.max.open.files",
            integers(16),
            10_000,
            "How many segment and index files stay open, up to a third of the file limit; the others are opened when they are needed.");
    public static final Setting<Integer> SEGMENT_BYTES = topic(
                    "segment.bytes", integers(14), 1_073_741_824, "The size at which a new segment begins.")
            .orElse("log.segment.bytes");
    public static final Setting<Long> SEGMENT_MS = topic(
                    "segment.ms", longs(1), 604_800_000, "The age at which a new segment begins.")
            .orElse("log.roll.ms", longs(1), null)
            .orElse("log.roll.hours", millisIn(HOURS, 1), 168);
    public static final Setting<Long> SEGMENT_JITTER_MS = topic(
                    "segment.jitter.ms",
                    longs(0),
                    0,
                    "The most that is taken off that age at random, so that partitions do not all roll at once.")
            .orElse("log.roll.jitter.ms", longs(0), null)
            .orElse("log.roll.jitter.hours", millisIn(HOURS, 0), 0);
    public static final Setting<Integer> INDEX_MAX_BYTES = topic(
                    "segment.index.bytes",
                    integers(4),
                    10_485_760,
                    "The size of an index at which a new segment begins.")
            .orElse("log.index.size.max.bytes");
    public static final Setting<Integer> INDEX_INTERVAL_BYTES = topic(
                    "index.interval.bytes", integers(0), 4096, "The record bytes between two index entries.")
            .orElse("log.index.interval.bytes");
    public static final Setting<Boolean> PREALLOCATE = topic(
                    "preallocate", flag(), false, "Whether a new segment file has its full size from the start.")
            .orElse("log.preallocate");
    public static final Setting<Long> FILE_DELETE_DELAY_MS = topic(
                    "file.delete.delay.ms",
                    longs(0),
                    60_000,
                    "How long deleted files stay on disk for readers that are still in them.")
            .orElse("log.segment.delete.delay.ms");
    public static final Setting<Long> FLUSH_MESSAGES = topic(
                    "flush.messages",
                    longs(1),
                    Long.MAX_VALUE,
                    "The number of unflushed records that forces a log to disk before they are acknowledged.")
            .orElse("log.flush.interval.messages");
    public static final Setting<Long> FLUSH_MS = topic(
                    "flush.ms", longs(0), Long.MAX_VALUE, "How long records may stay unflushed.")
            .orElse("log.flush.interval.ms", longs(0), null)
            .orElse("log.flush.scheduler.interval.ms", longs(1), Long.MAX_VALUE);
    public static final Setting<Integer> RECOVERY_POINT_CHECKPOINT_INTERVAL_MS = broker(
            "log.flush.offset.checkpoint.interval.ms",
            integers(0),
            60_000,
            "How often the flushed offsets are recorded, besides after each 64 MiB; recovery after a crash begins at them.");
    public static final Setting<Integer> START_OFFSET_CHECKPOINT_INTERVAL_MS = broker(
            "log.flush.start.offset.checkpoint.interval.ms",
            integers(0),
            60_000,
            "How often the logs' start offsets are recorded.");

    private StorageSettings() {}
}
