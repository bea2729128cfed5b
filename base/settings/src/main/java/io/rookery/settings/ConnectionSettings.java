package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;

import io.rookery.runtime.OffHeapShares;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** How many connections a broker takes, and what those that stall may hold. */
public final class ConnectionSettings {
    private static final ValueType<Map<String, Integer>> COUNTS_BY_HOST = matching("[\\w.%:\\[\\]-]+\\s*:[^:]+", "")
            .where(entry -> integers(0).read(count(entry)).isPresent(), "HOST:COUNT, as in 10.0.0.7:200")
            // Kafka takes an IPv6 address only without brackets.
            .normalizedBy(entry -> entry.replaceAll("[\\[\\]\\s]", ""))
            .list()
            .map(ConnectionSettings::byHost)
            .reportedAs(DataType.STRING);

    public static final Setting<Integer> MAX_CONNECTIONS = broker(
                    "max.connections",
                    integers(0),
                    Integer.MAX_VALUE,
                    "The most connections, if the file limit and the heap allow so many; listener.name.NAME.max.connections limits one listener.")
            .changeable()
            .perListener();
    public static final Setting<Integer> MAX_RATE = broker(
                    "max.connection.creation.rate",
                    integers(0),
                    Integer.MAX_VALUE,
                    "The most new connections a second, beyond which they wait; listener.name.NAME.max.connection.creation.rate limits one listener.")
            .changeable()
            .perListener();
    public static final Setting<Integer> MAX_PER_ADDRESS = broker(
                    "max.connections.per.ip", integers(0), Integer.MAX_VALUE, "The most connections from one address.")
            .changeable();
    public static final Setting<Map<String, Integer>> MAX_BY_ADDRESS = broker(
                    "max.connections.per.ip.overrides",
                    COUNTS_BY_HOST,
                    "",
                    "Other limits for some addresses or host names.")
            .changeable();
    public static final Setting<Long> MAX_RECEIVING_BYTES = broker(
            "rookery.max.receiving.bytes",
            longs(1).or("auto", OffHeapShares.ofThisProcess().receiving()),
            "auto",
            "The memory for all requests that have only partly arrived; when it is spent, those that stall lose their connections; auto is three eighths of the JVM's direct memory.");
    public static final Setting<Long> MAX_BACKLOG_BYTES = broker(
            "rookery.max.backlog.bytes",
            longs(1).or("auto", OffHeapShares.ofThisProcess().backlog()),
            "auto",
            "The same for all answers that clients have not read, and for whole requests that wait; auto is half as much, within half of the heap.");
    public static final Setting<Long> MAX_REQUEST_STALL_MS = broker(
            "rookery.max.request.stall.ms",
            longs(1),
            60_000,
            "How long a request that has partly arrived may stand still before its connection is closed.");

    private ConnectionSettings() {}

    static Optional<String> objection(ResolvedSettings values) {
        return values.get(MAX_PER_ADDRESS) == 0 && values.get(MAX_BY_ADDRESS).isEmpty()
                ? Optional.of(
                        "max.connections.per.ip is 0, so nobody could connect. Raise it, or name addresses in max.connections.per.ip.overrides.")
                : Optional.empty();
    }

    private static Map<String, Integer> byHost(List<String> entries) {
        return entries.stream()
                .collect(Collectors.toUnmodifiableMap(
                        entry -> entry.substring(0, entry.lastIndexOf(':')).strip(),
                        entry -> Integer.valueOf(count(entry)),
                        (earlier, later) -> later));
    }

    private static String count(String entry) {
        return ValueType.unpadded(entry.substring(entry.lastIndexOf(':') + 1));
    }
}
