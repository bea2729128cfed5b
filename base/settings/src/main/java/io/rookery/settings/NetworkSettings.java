package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.protocol.SecurityProtocol;
import java.util.List;
import java.util.Optional;

/** Listeners, connections and the size of requests. {@link BrokerSettings} has the listeners in their parsed form. */
public final class NetworkSettings {
    private static final ValueType<List<String>> ENTRIES =
            text().list().describedAs("a comma-separated list").reportedAs(DataType.STRING);

    private static final ValueType<Integer> BUFFER_BYTES =
            integers(-1).where(bytes -> bytes != 0, integers(1).allowed() + ", or -1");

    public static final Setting<List<String>> LISTENERS = broker(
                    "listeners",
                    ENTRIES,
                    "PLAINTEXT://:9092",
                    "Where the broker listens, as NAME://host:port; an empty host is every interface, and port 0 any free port.")
            .changeable();
    public static final Setting<List<String>> ADVERTISED_LISTENERS = broker(
                    "advertised.listeners",
                    ENTRIES,
                    null,
                    "Where clients and brokers are told to connect, in the same form; by default, the listeners.")
            .changeable();
    public static final Setting<List<String>> LISTENER_PROTOCOLS = broker(
                    "listener.security.protocol.map",
                    ENTRIES,
                    "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT",
                    "The security protocol of each listener, as NAME:PROTOCOL.")
            .changeable();
    public static final Setting<Optional<String>> INTER_BROKER_LISTENER = broker(
            "inter.broker.listener.name",
            text().optional(),
            null,
            "The listener that brokers replicate through; by default, the one named after the inter-broker protocol.");
    public static final Setting<SecurityProtocol> INTER_BROKER_PROTOCOL = broker(
            "security.inter.broker.protocol",
            Listeners.PROTOCOL,
            "PLAINTEXT",
            "The other way to choose that listener; set at most one of the two.");
    public static final Setting<Optional<String>> CONTROL_PLANE_LISTENER = broker(
            "control.plane.listener.name",
            text().optional(),
            null,
            "A listener of its own for the controller's requests; by default they use the inter-broker one.");
    public static final Setting<Integer> EVENT_LOOPS = broker(
            "rookery.event.loops",
            integers(1, 1024).or("auto", loopsFor(Runtime.getRuntime().availableProcessors())),
            "auto",
            "The threads that read and answer requests; auto is one fewer than the cores, and at least one.");
    public static final Setting<Integer> REQUEST_MAX_BYTES = broker(
            "socket.request.max.bytes",
            integers(1),
            104_857_600,
            "The largest request; a larger one closes its connection.");
    public static final Setting<Integer> SEND_BUFFER_BYTES = broker(
            "socket.send.buffer.bytes",
            BUFFER_BYTES,
            102_400,
            "The send buffer of each connection; -1 leaves it to the operating system.");
    public static final Setting<Integer> RECEIVE_BUFFER_BYTES = broker(
            "socket.receive.buffer.bytes",
            BUFFER_BYTES,
            102_400,
            "The receive buffer of each connection; -1 leaves it to the operating system.");
    public static final Setting<Integer> LISTEN_BACKLOG =
            broker("socket.listen.backlog.size", integers(1), 50, "How many connections may wait to be accepted.");
    public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS = broker(
            "connections.max.idle.ms",
            longs(),
            600_000,
            "How long a silent connection stays open; a negative value is for ever.");
    public static final Setting<Integer> FETCH_MAX_BYTES = broker(
            "fetch.max.bytes",
            integers(1024),
            57_671_680,
            "The most record bytes in one answer to a fetch, whatever the client asks for.");
    public static final Setting<Integer> FETCH_SESSION_SLOTS = broker(
            "max.incremental.fetch.session.cache.slots",
            integers(0),
            1000,
            "How many incremental fetch sessions the broker keeps.");

    private NetworkSettings() {}

    /** Syncs, workers, the compiler and the kernel need a core too, and a loop that must wait for one stalls the rest. */
    private static int loopsFor(int cores) {
        return Math.max(1, cores - 1);
    }
}
