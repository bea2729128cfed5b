package io.rookery.network;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Address;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.StartupException;
import java.net.ConnectException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * A network for a {@link Simulation}. Messages are really encoded and decoded, follow the same rules as on sockets,
 * and take no time unless a test delays them. As with TCP, a cut link holds back what is sent over it, until it heals or the sender gives up.
 */
public final class MemoryNetwork {
    private static final int FIRST_FREE_PORT = 40_000;

    private record Link(String from, String to) {}

    private final Clock clock;
    private final Map<Address, MemoryListener> listeners = new HashMap<>();
    private final Map<String, Function<WebRequest, WebResponse>> webServers = new HashMap<>();
    private final Set<Link> cut = new HashSet<>();
    private final Map<Link, Long> slowed = new HashMap<>();
    private final Set<String> isolated = new HashSet<>();
    private final Set<String> refusing = new HashSet<>();
    private final Set<MemorySocket> sockets = new LinkedHashSet<>();
    private final Set<MemorySocket> heldBack = new LinkedHashSet<>();
    private LongSupplier delayMillis = () -> 0;
    private BiConsumer<String, ByteBuf> observer = (node, frame) -> {};
    private int nextPort = FIRST_FREE_PORT;

    public MemoryNetwork(Clock clock) {
        this.clock = clock;
    }

    /**
     * The sockets of one process. To crash it, close its scheduler and then this transport: its peers see their
     * connections close, and none of its own code runs.
     *
     * @param node its name in the methods below, its host to its peers, and the host of a listener that names none
     */
    public Transport transport(String node, Scheduler scheduler) {
        return new MemoryTransport(this, node, scheduler, clock);
    }

    /** Answers what any process fetches from this host, which is a node like the others to the methods below. */
    public void serve(String host, Function<WebRequest, WebResponse> server) {
        webServers.put(host, server);
    }

    /** From now on each message takes this long, and holds up those behind it on its connection. */
    public void delayBy(LongSupplier millis) {
        delayMillis = millis;
    }

    /** The observer sees each frame just before the named node takes it over. */
    public void onDelivery(BiConsumer<String, ByteBuf> observer) {
        this.observer = observer;
    }

    /** The node's ends of open connections. */
    public boolean isBound(Address address) {
        return listeners.containsKey(address);
    }

    public long countConnections(String node) {
        return sockets.stream().filter(socket -> socket.node().equals(node)).count();
    }

    /** Breaks the node's connections at its end. What it has sent still arrives, and what was coming to it is lost. */
    public void resetConnections(String node) {
        sockets.stream().filter(socket -> socket.node().equals(node)).toList().forEach(MemorySocket::reset);
    }

    /** Cuts both directions. */
    public void cut(String node, String other) {
        cutOneWay(node, other);
        cutOneWay(other, node);
    }

    public void cutOneWay(String from, String to) {
        cut.add(new Link(from, to));
    }

    /** Until the link is healed, each message in this direction takes this much longer. */
    public void slowOneWay(String from, String to, long millis) {
        slowed.put(new Link(from, to), millis);
    }

    /** Cuts the node off from all others. */
    public void isolate(String node) {
        isolated.add(node);
    }

    /** New connections to the node are refused, while those that it has go on. */
    public void refuseConnections(String node) {
        refusing.add(node);
    }

    /** Undoes the cuts and the slowness between the two. */
    public void heal(String node, String other) {
        cut.remove(new Link(node, other));
        cut.remove(new Link(other, node));
        slowed.remove(new Link(node, other));
        slowed.remove(new Link(other, node));
        releaseHeldBack();
    }

    /** Undoes every cut, slow link, isolation and refusal. */
    public void heal() {
        cut.clear();
        slowed.clear();
        isolated.clear();
        refusing.clear();
        releaseHeldBack();
    }

    Optional<Function<WebRequest, WebResponse>> webServer(String host) {
        return Optional.ofNullable(webServers.get(host)).filter(server -> !refusing.contains(host));
    }

    boolean carries(String from, String to) {
        return from.equals(to)
                || !(cut.contains(new Link(from, to)) || isolated.contains(from) || isolated.contains(to));
    }

    long nextDelayMillis(String from, String to) {
        return delayMillis.getAsLong()
                + (slowed.isEmpty() || from.equals(to) ? 0 : slowed.getOrDefault(new Link(from, to), 0L));
    }

    void delivering(String node, ByteBuf frame) {
        observer.accept(node, frame);
    }

    void opened(MemorySocket socket) {
        sockets.add(socket);
    }

    void closed(MemorySocket socket) {
        sockets.remove(socket);
    }

    void holdBack(MemorySocket receiver) {
        heldBack.add(receiver);
    }

    Address freeAddress(Address wanted, String node) {
        String host = wanted.host().isEmpty() || wanted.host().equals("0.0.0.0") ? node : wanted.host();
        var address = new Address(host, wanted.port() == 0 ? nextPort++ : wanted.port());
        if (listeners.containsKey(address)) {
            throw new StartupException("Cannot listen on " + address + ": Address already in use.");
        }
        return address;
    }

    void bind(Address address, MemoryListener listener) {
        listeners.put(address, listener);
    }

    void unbind(Address address, MemoryListener listener) {
        listeners.remove(address, listener);
    }

    void connect(MemorySocket client, Address address) {
        MemoryListener listener = listeners.get(address);
        if (listener == null || refusing.contains(listener.node())) {
            client.refuse(
                    listener == null ? address.host() : listener.node(), new ConnectException("Connection refused"));
        } else {
            listener.admit(client);
        }
    }

    private void releaseHeldBack() {
        List<MemorySocket> receivers = List.copyOf(heldBack);
        heldBack.clear();
        receivers.forEach(MemorySocket::deliverSoon);
    }
}
