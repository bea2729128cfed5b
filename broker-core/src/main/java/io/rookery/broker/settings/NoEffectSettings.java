package io.rookery.broker.settings;

import static io.rookery.broker.settings.Setting.broker;
import static io.rookery.broker.settings.ValueTypes.integers;
import static io.rookery.broker.settings.ValueTypes.longs;
import static io.rookery.broker.settings.ValueTypes.oneOf;

import java.util.List;

/** What Kafka changes while it runs, and Rookery has no use for. Tools send these unasked, so they are stored. */
public final class NoEffectSettings {
    private static final String JMX_REPORTER = "org.apache.kafka.common.metrics.JmxReporter";

    public static final Setting<Integer> IO_THREADS =
            stored("num.io.threads", integers(1), 8, "Kafka's request handlers; see rookery.event.loops.");
    public static final Setting<Integer> NETWORK_THREADS = stored(
                    "num.network.threads",
                    integers(1),
                    3,
                    "Kafka's threads for each listener; see rookery.event.loops.")
            .perListener();
    public static final Setting<Integer> CONNECTION_RATE = stored(
                    "max.connection.creation.rate",
                    integers(0),
                    Integer.MAX_VALUE,
                    "The new connections that Kafka takes in a second.")
            .perListener();
    // Kafka does not start with a class that it cannot load, and only this one is sure to be there.
    public static final Setting<List<String>> METRIC_REPORTERS = stored(
            "metric.reporters",
            oneOf(JMX_REPORTER).describedAs(JMX_REPORTER).list(),
            "",
            "The classes that Kafka hands its metrics to.");
    public static final Setting<Integer> REMOTE_FETCH_WAIT_MS =
            stored("remote.fetch.max.wait.ms", integers(1), 500, "How long Kafka waits for tiered storage.");
    public static final Setting<Long> REMOTE_INDEX_CACHE_BYTES = stored(
            "remote.log.index.file.cache.total.size.bytes",
            longs(1),
            1_073_741_824,
            "Kafka's disk space for indexes from there.");
    public static final Setting<Long> REMOTE_COPY_RATE = stored(
            "remote.log.manager.copy.max.bytes.per.second",
            longs(1),
            Long.MAX_VALUE,
            "How fast Kafka writes to tiered storage.");
    public static final Setting<Long> REMOTE_FETCH_RATE = stored(
            "remote.log.manager.fetch.max.bytes.per.second", longs(1), Long.MAX_VALUE, "How fast Kafka reads from it.");

    private NoEffectSettings() {}

    private static <T> Setting<T> stored(String name, ValueType<T> type, Object byDefault, String documentation) {
        return broker(name, type, byDefault, documentation).changeable().notActedOn();
    }
}
