package io.rookery.network.netty;

import io.rookery.network.ConnectionLimits;
import io.rookery.network.Peer;
import io.rookery.network.pipeline.DisconnectLog;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Counts the connections of all listeners against the {@link ConnectionLimits}. Any thread may call it. */
final class ConnectionQuotas {
    private final DisconnectLog log;
    private final Map<String, Integer> byHost = new HashMap<>();
    private final Map<String, Integer> byListener = new HashMap<>();
    // Those in the reserve that have not shown themselves to be brokers, oldest first.
    private final Set<Slot> unidentified = new LinkedHashSet<>();
    private ConnectionLimits limits = ConnectionLimits.NONE;
    private Map<String, Integer> hostLimits = Map.of();
    private int ordinary;
    private int reserved;

    ConnectionQuotas(DisconnectLog log) {
        this.log = log;
    }

    /**
     * Connections that are open stay, even over a lowered limit. The map's keys are spelled as {@link Peer#host} is.
     */
    synchronized void limit(ConnectionLimits limits, Map<String, Integer> hostLimits) {
        this.limits = limits;
        this.hostLimits = hostLimits;
    }

    /** For names that were looked up later; by then there may be newer limits, which stay. */
    synchronized void refine(ConnectionLimits limits, Map<String, Integer> hostLimits) {
        if (this.limits.equals(limits)) {
            this.hostLimits = hostLimits;
        }
    }

    /** Empty if the connection is refused. The task closes it, and is run on its loop if it loses its slot. */
    synchronized Optional<Slot> admit(Peer peer, Runnable close) {
        Optional<String> objection = objection(peer);
        if (objection.isPresent()) {
            log.tell(peer, objection.get());
            return Optional.empty();
        }
        var slot = new Slot(peer, close, ordinary >= limits.total());
        if (slot.inReserve) {
            if (reserved >= limits.reserve().slots()) {
                unidentified.iterator().next().evict();
            }
            unidentified.add(slot);
        }
        slot.count(1);
        return Optional.of(slot);
    }

    private Optional<String> objection(Peer peer) {
        int fromHost = byHost.getOrDefault(peer.host(), 0);
        if (fromHost >= hostLimits.getOrDefault(peer.host(), limits.perAddress())) {
            return Optional.of("that address has %d connections, which is its limit. Close some, or raise %s"
                    .formatted(
                            fromHost,
                            hostLimits.containsKey(peer.host())
                                    ? "max.connections.per.ip.overrides"
                                    : "max.connections.per.ip"));
        }
        int onListener = byListener.getOrDefault(peer.listener(), 0);
        if (onListener >= limits.byListener().getOrDefault(peer.listener(), Integer.MAX_VALUE)) {
            return Optional.of(
                    "that listener has %d connections, which is its limit. Close some, or raise its max.connections"
                            .formatted(onListener));
        }
        ConnectionLimits.Reserve reserve = limits.reserve();
        boolean reserveHasRoom = reserve.listeners().contains(peer.listener())
                && (reserved < reserve.slots() || !unidentified.isEmpty());
        return ordinary < limits.total() || reserveHasRoom ? Optional.empty() : Optional.of(full());
    }

    private String full() {
        return "the broker takes at most %d connections. %s".formatted(limits.total(), limits.totalCure());
    }

    /** One admitted connection. */
    final class Slot {
        private final Peer peer;
        private final Runnable close;
        private volatile boolean inReserve;
        private boolean left;
        private boolean evicted;

        private Slot(Peer peer, Runnable close, boolean inReserve) {
            this.peer = peer;
            this.close = close;
            this.inReserve = inReserve;
        }

        boolean isInReserve() {
            return inReserve;
        }

        /** Why the connection cannot stay, if it cannot: its request may be read between its eviction and its close. */
        Optional<String> heardBroker() {
            synchronized (ConnectionQuotas.this) {
                unidentified.remove(this);
                return evicted ? Optional.of(full()) : Optional.empty();
            }
        }

        /** Why the connection cannot stay, if it cannot. It moves to an ordinary slot if one has come free. */
        Optional<String> heardClient() {
            synchronized (ConnectionQuotas.this) {
                if (inReserve && !left && ordinary < limits.total()) {
                    unidentified.remove(this);
                    count(-1);
                    inReserve = false;
                    count(1);
                }
                return evicted || (inReserve && limits.reserve().brokersOnly())
                        ? Optional.of(full())
                        : Optional.empty();
            }
        }

        void leave() {
            synchronized (ConnectionQuotas.this) {
                if (!left) {
                    left = true;
                    unidentified.remove(this);
                    count(-1);
                }
            }
        }

        private void evict() {
            evicted = true;
            leave();
            log.tell(peer, full());
            peer.loop().execute(close);
        }

        private void count(int change) {
            byHost.merge(peer.host(), change, (count, more) -> count + more == 0 ? null : count + more);
            byListener.merge(peer.listener(), change, Integer::sum);
            if (inReserve) {
                reserved += change;
            } else {
                ordinary += change;
            }
        }
    }
}
