package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.ratio;
import static io.rookery.settings.ValueTypes.text;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What Kafka changes while it runs, and Rookery has no use for. Tools send these unasked, so they are stored. */
public final class NoEffectSettings {
    public static final Setting<Integer> IO_THREADS =
            stored("num.io.threads", integers(1), 8, "Kafka's request handlers; see rookery.event.loops.");
    public static final Setting<Integer> NETWORK_THREADS = stored(
                    "num.network.threads",
                    integers(1),
                    3,
                    "Kafka's threads for each listener; see rookery.event.loops.")
            .perListener();
    public static final Setting<Long> REMOTE_INDEX_CACHE_BYTES = stored(
            "remote.log.index.file.cache.total.size.bytes",
            longs(1),
            1_073_741_824,
            "Kafka's disk space for indexes from tiered storage.");

    public static final Setting<String> TLS_PROTOCOL = stored(
                    "ssl.protocol",
                    matching("TLS(v1(\\.[123])?)?", "TLS, or a version such as TLSv1.3"),
                    "TLSv1.3",
                    "Kafka's name for Java's TLS; see ssl.enabled.protocols.")
            .perListener();

    public static final Setting<Optional<String>> TLS_RANDOM = stored(
                    "ssl.secure.random.implementation",
                    text().optional(),
                    null,
                    "Kafka's source of random numbers for TLS.")
            .perListener();

    public static final Setting<String> KINIT = stored(
                    "sasl.kerberos.kinit.cmd",
                    text(),
                    "/usr/bin/kinit",
                    "The command with which Kafka renews a Kerberos ticket.")
            .perListener();

    public static final Setting<Double> TICKET_WINDOW = stored(
                    "sasl.kerberos.ticket.renew.window.factor",
                    ratio(),
                    0.8,
                    "The share of a ticket's life after which Kafka renews it.")
            .perListener();

    public static final Setting<Double> TICKET_JITTER = stored(
                    "sasl.kerberos.ticket.renew.jitter",
                    ratio(),
                    0.05,
                    "The most that Kafka adds to that share at random.")
            .perListener();

    public static final Setting<Long> RELOGIN_MS = stored(
                    "sasl.kerberos.min.time.before.relogin",
                    longs(),
                    60_000,
                    "Kafka's pause between attempts to renew it.")
            .perListener();

    private NoEffectSettings() {}

    private static <T> Setting<T> stored(
            String name, ValueType<T> type, @Nullable Object byDefault, String documentation) {
        return broker(name, type, byDefault, documentation).changeable().notActedOn();
    }
}
