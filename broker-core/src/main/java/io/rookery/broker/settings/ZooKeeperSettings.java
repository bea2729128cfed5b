package io.rookery.broker.settings;

import static io.rookery.broker.settings.Setting.broker;
import static io.rookery.broker.settings.ValueTypes.integers;
import static io.rookery.broker.settings.ValueTypes.matching;

import java.util.Optional;

/** How a broker reaches ZooKeeper. */
public final class ZooKeeperSettings {
    private static final String PORT = "([1-9]\\d{0,3}|[1-5]\\d{4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5])";
    private static final String SERVER = "([\\w.-]+|\\[[\\w:.%]+])(:" + PORT + ")?";
    private static final String CHROOT = "(/|(/[^/,\\s\\p{C}]+)*)";

    public static final Setting<Optional<String>> CONNECT = broker(
            "zookeeper.connect",
            matching(
                            SERVER + "(\\s*,\\s*" + SERVER + ")*" + CHROOT,
                            "host:port, or several with commas between them, then an optional /path")
                    .map(servers -> servers.replaceAll("\\s", ""))
                    .optional(),
            null,
            "The ZooKeeper servers, and the znode under which this cluster lives; every broker needs it.");
    public static final Setting<Integer> SESSION_TIMEOUT_MS = broker(
            "zookeeper.session.timeout.ms",
            integers(1),
            18_000,
            "How long ZooKeeper waits for a silent broker before it counts as dead.");
    public static final Setting<Integer> CONNECTION_TIMEOUT_MS = broker(
                    "zookeeper.connection.timeout.ms",
                    integers(1),
                    null,
                    "How long a starting broker tries to reach ZooKeeper.")
            .orElse(SESSION_TIMEOUT_MS.key());
    public static final Setting<Integer> MAX_IN_FLIGHT_REQUESTS = broker(
            "zookeeper.max.in.flight.requests",
            integers(1),
            10,
            "How many requests to ZooKeeper may be unanswered at once.");

    private ZooKeeperSettings() {}
}
