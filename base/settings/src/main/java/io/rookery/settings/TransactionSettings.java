package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;

import io.rookery.protocol.ReplicationFactor;

/** The transaction coordinator, and the topic that holds its state. */
public final class TransactionSettings {
    public static final Setting<Integer> MAX_TIMEOUT_MS = broker(
            "transaction.max.timeout.ms",
            integers(1),
            900_000,
            "The longest transaction.timeout.ms that a producer may ask for.");
    public static final Setting<Integer> TIMEOUT_CHECK_INTERVAL_MS = broker(
            "transaction.abort.timed.out.transaction.cleanup.interval.ms",
            integers(1),
            10_000,
            "How often transactions that are past their time-out are looked for.");
    public static final Setting<Integer> ID_EXPIRATION_MS = broker(
            "transactional.id.expiration.ms",
            integers(1),
            604_800_000,
            "How long an unused transactional id is remembered.");
    public static final Setting<Integer> ID_EXPIRATION_CHECK_INTERVAL_MS = broker(
            "transaction.remove.expired.transaction.cleanup.interval.ms",
            integers(1),
            3_600_000,
            "How often such ids are looked for.");
    public static final Setting<Integer> LOG_PARTITIONS = broker(
            "transaction.state.log.num.partitions",
            integers(1),
            50,
            "The partitions that the transaction state topic is created with.");
    public static final Setting<Integer> LOG_REPLICATION_FACTOR = broker(
                    "transaction.state.log.replication.factor",
                    integers(1, Short.MAX_VALUE).reportedAs(DataType.SHORT),
                    ReplicationFactor.DEFAULT,
                    "Its replicas. If it is set, transactions do not work until this many brokers are up; if not, the topic starts on those that are, and gains replicas as brokers join.")
            .unlikeKafka(
                    "With fewer than three brokers up, the topic is created on those and gains replicas later, where Kafka has no transactions until there are three. Set it to 3 to keep Kafka's default.");
    public static final Setting<Integer> LOG_MIN_ISR = broker(
                    "transaction.state.log.min.isr",
                    integers(1),
                    2,
                    "Its min.insync.replicas. If it is not set and the topic starts with fewer than three replicas, the topic has the minimum that other topics have.")
            .unlikeKafka(
                    "A transaction state topic that is created with fewer than three replicas has the minimum ISR that other topics have, where Kafka gives it 2. Set it to 2 to keep Kafka's default.");
    public static final Setting<Integer> LOG_SEGMENT_BYTES =
            broker("transaction.state.log.segment.bytes", integers(1), 104_857_600, "Its segment size.");
    public static final Setting<Integer> LOG_LOAD_BUFFER_BYTES = broker(
            "transaction.state.log.load.buffer.size",
            integers(1),
            5_242_880,
            "How much of it a new coordinator reads at a time.");

    private TransactionSettings() {}
}
