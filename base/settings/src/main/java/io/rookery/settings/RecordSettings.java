package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.oneOf;

/** Which batches a topic takes, and the form that it keeps them in. */
public final class RecordSettings {
    public static final Setting<Integer> MAX_MESSAGE_BYTES = topic(
                    "max.message.bytes", integers(0), 1_048_588, "The largest batch, after compression.")
            .orElse("message.max.bytes");
    public static final Setting<Long> MAX_INFLATED_BATCH_BYTES = broker(
            "rookery.max.inflated.batch.bytes",
            longs(1),
            134_217_728,
            "The most bytes that a compressed batch may hold once it is unpacked.");
    public static final Setting<CompressionType> COMPRESSION_TYPE = topic(
                    "compression.type",
                    oneOf(CompressionType.class),
                    "producer",
                    "The codec that batches are stored with; producer keeps each as it was sent.")
            .orElse("compression.type");
    public static final Setting<Integer> GZIP_LEVEL = topic(
                    "compression.gzip.level",
                    integers(-1, 9).where(level -> level != 0, "a whole number from 1 to 9, or -1"),
                    -1,
                    "The level when the broker compresses with gzip; -1 is gzip's own default.")
            .orElse("compression.gzip.level");
    public static final Setting<Integer> LZ4_LEVEL = topic(
                    "compression.lz4.level", integers(1, 17), 9, "The level when the broker compresses with lz4.")
            .orElse("compression.lz4.level");
    public static final Setting<Integer> ZSTD_LEVEL = topic(
                    "compression.zstd.level",
                    integers(-131_072, 22),
                    3,
                    "The level when the broker compresses with zstd.")
            .orElse("compression.zstd.level");
    public static final Setting<TimestampType> TIMESTAMP_TYPE = topic(
                    "message.timestamp.type",
                    oneOf("CreateTime", "LogAppendTime")
                            .map(word -> word.equals("LogAppendTime")
                                    ? TimestampType.LOG_APPEND_TIME
                                    : TimestampType.CREATE_TIME),
                    "CreateTime",
                    "Whether records keep the producer's timestamp or get the leader's.")
            .orElse("log.message.timestamp.type");
    public static final Setting<Long> TIMESTAMP_BEFORE_MAX_MS = topic(
                    "message.timestamp.before.max.ms",
                    longs(0),
                    Long.MAX_VALUE,
                    "How far in the past a producer's timestamp may lie.")
            .orElse("log.message.timestamp.before.max.ms");
    public static final Setting<Long> TIMESTAMP_AFTER_MAX_MS = topic(
                    "message.timestamp.after.max.ms",
                    longs(0),
                    Long.MAX_VALUE,
                    "How far in the future a producer's timestamp may lie. If it is set, retention and compaction believe timestamps that far ahead.")
            .orElse("log.message.timestamp.after.max.ms")
            .unlikeKafka(
                    "A record dated more than an hour ahead does not hold back retention or compaction, where Kafka keeps it until its date. If a topic dates records ahead on purpose, set its message.timestamp.after.max.ms to the furthest that they may lie.");
    public static final Setting<Long> TIMESTAMP_DIFFERENCE_MAX_MS = topic(
                    "message.timestamp.difference.max.ms",
                    longs(0),
                    Long.MAX_VALUE,
                    "The limit in either direction that has no limit of its own.")
            .orElse("log.message.timestamp.difference.max.ms");
    public static final Setting<String> FORMAT_VERSION = topic(
                    "message.format.version",
                    KafkaReleases.NAME,
                    "3.0-IV1",
                    "The release whose record format is written; it is always the current format.")
            .orElse("log.message.format.version")
            .withFixedDefault()
            .notActedOn();
    public static final Setting<Boolean> DOWNCONVERSION = topic(
                    "message.downconversion.enable",
                    flag(),
                    true,
                    "Whether batches are converted for consumers older than Kafka 0.11.")
            .orElse("log.message.downconversion.enable");

    private RecordSettings() {}
}
