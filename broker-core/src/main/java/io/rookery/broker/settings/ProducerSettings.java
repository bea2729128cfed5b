package io.rookery.broker.settings;

import static io.rookery.broker.settings.Setting.broker;
import static io.rookery.broker.settings.ValueTypes.integers;

/** What is remembered of idempotent and transactional producers. */
public final class ProducerSettings {
    public static final Setting<Integer> ID_EXPIRATION_MS = broker(
                    "producer.id.expiration.ms",
                    integers(1),
                    86_400_000,
                    "How long a partition can recognise the duplicates of a producer that has stopped writing to it.")
            .changeable();
    public static final Setting<Integer> ID_EXPIRATION_CHECK_INTERVAL_MS = broker(
            "producer.id.expiration.check.interval.ms",
            integers(1),
            600_000,
            "How often such producers are looked for.");
    public static final Setting<Integer> TRANSACTION_LOG_REPLICATION_FACTOR = broker(
                    "transaction.state.log.replication.factor",
                    integers(1, Short.MAX_VALUE).reportedAs(DataType.SHORT),
                    3,
                    "The replicas that the transaction state topic is created with.")
            .notActedOn();
    public static final Setting<Integer> TRANSACTION_LOG_MIN_ISR = broker(
                    "transaction.state.log.min.isr", integers(1), 2, "The min.insync.replicas of that topic.")
            .notActedOn();

    private ProducerSettings() {}
}
