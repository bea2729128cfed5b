package io.rookery.api.peer;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Carries the calls of one API to other brokers, over one connection to each, which is opened at the first call. Calls
 * arrive in order and share requests, and none waits for the answer to another. Any thread may call.
 */
public final class PeerCalls<C, A> implements AutoCloseable {
    private final BrokerContext context;
    private final String purpose;
    private final int timeoutMillis;
    private final CallFormat<C, A> format;
    private final String listener;
    private final Map<Integer, PeerLink<C, A>> links = new TreeMap<>();
    private boolean closed;

    /**
     * The purpose ends the client id.
     *
     * @param timeoutMillis how long a broker may stay silent while calls wait for it
     */
    public PeerCalls(BrokerContext context, String purpose, int timeoutMillis, CallFormat<C, A> format) {
        this.context = context;
        this.purpose = purpose;
        this.timeoutMillis = timeoutMillis;
        this.format = format;
        listener = context.settings().interBrokerListener();
        context.metadata().onChange((before, after) -> closeStaleLinks(after));
    }

    /**
     * One attempt. It fails with an {@link ApiException}, after which the call may or may not be carried out. A call
     * whose future the caller has completed is not sent, unless it has been already.
     */
    public CompletableFuture<A> send(int broker, C call) {
        return linkTo(broker)
                .map(link -> link.send(call))
                .orElseGet(() -> CompletableFuture.failedFuture(
                        new ApiException(ErrorCode.NETWORK_EXCEPTION, "Broker " + broker + " is not running.")));
    }

    @Override
    public synchronized void close() {
        closed = true;
        links.values().forEach(PeerLink::close);
        links.clear();
    }

    private synchronized Optional<PeerLink<C, A>> linkTo(int broker) {
        PeerLink<C, A> known = links.get(broker);
        if (closed || (known != null && !known.isDueForReplacement())) {
            return Optional.ofNullable(known);
        }
        Optional<Address> address = context.metadata().snapshot().address(broker, listener);
        if (address.isEmpty()) {
            return Optional.empty();
        }
        String clientId = "broker-" + context.brokerId() + "-" + purpose;
        PeerLink<C, A> link = new PeerLink<>(
                address.get(),
                context.otherBrokers().connect(address.get(), clientId, timeoutMillis),
                format,
                context.environment().clock(),
                known == null ? 0 : known.pauseMillis());
        links.put(broker, link);
        return Optional.of(link);
    }

    // Closing fails what waits for a broker that has gone, which may be frozen and never answer.
    private synchronized void closeStaleLinks(ClusterSnapshot cluster) {
        links.entrySet().removeIf(entry -> {
            boolean stale = !cluster.address(entry.getKey(), listener)
                    .equals(Optional.of(entry.getValue().address()));
            if (stale) {
                entry.getValue().close();
            }
            return stale;
        });
    }
}
