package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;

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
    public static final Setting<Boolean> VERIFY_PARTITIONS = broker(
                    "transaction.partition.verification.enable",
                    flag(),
                    true,
                    "Whether a transaction's first write to a partition is checked with its coordinator. Without that, a delayed write can hold read_committed consumers up for good.")
            .changeable();

    private ProducerSettings() {}
}
