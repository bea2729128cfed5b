package io.rookery.routing.delivery;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** One connection to each broker that routes have a question for, this one included. Any thread may ask. */
public final class RoutePeers {
    private static final int TIMEOUT_MILLIS = 3000;

    private record Link(Address address, RequestChannel channel) {}

    private final BrokerContext context;
    private final Map<Integer, Link> links = new TreeMap<>();
    private boolean closed;

    public RoutePeers(BrokerContext context) {
        this.context = context;
        // Closing fails what waits for a broker that has gone, which may be frozen and never answer.
        context.metadata().onChange((before, after) -> closeStale());
    }

    /** One attempt. It fails with an {@link ApiException}. */
    public <R extends Response> CompletionStage<R> ask(int broker, Request<R> request) {
        return channelTo(broker)
                .map(channel -> channel.send(request, 0).exceptionally(failure -> {
                    throw new ApiException(
                            ErrorCode.NETWORK_EXCEPTION,
                            "Broker " + broker + " does not answer. If it runs an earlier release, upgrade it.");
                }))
                .orElseGet(() -> failedFuture(
                        new ApiException(ErrorCode.BROKER_NOT_AVAILABLE, "Broker " + broker + " is not running.")));
    }

    public synchronized void close() {
        closed = true;
        closeStale();
    }

    private synchronized Optional<RequestChannel> channelTo(int broker) {
        String clientId = "broker-" + context.brokerId() + "-routes";
        return addressOf(broker)
                .map(address -> links.computeIfAbsent(
                                broker,
                                id -> new Link(
                                        address, context.otherBrokers().connect(address, clientId, TIMEOUT_MILLIS)))
                        .channel());
    }

    private synchronized void closeStale() {
        for (int broker : List.copyOf(links.keySet())) {
            Link link = links.get(broker);
            if (link != null && !addressOf(broker).equals(Optional.of(link.address()))) {
                links.remove(broker);
                link.channel().close();
            }
        }
    }

    private Optional<Address> addressOf(int broker) {
        return closed
                ? Optional.empty()
                : context.metadata()
                        .snapshot()
                        .address(broker, context.settings().interBrokerListener());
    }
}
