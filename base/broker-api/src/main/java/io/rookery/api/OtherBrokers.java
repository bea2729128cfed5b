package io.rookery.api;

import io.rookery.protocol.Address;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** How a module reaches other brokers, logged in as this one. */
public interface OtherBrokers {
    /** The epoch of this broker's current registration. */
    long brokerEpoch();

    /** To an address of the inter-broker listener. The purpose ends the client id. */
    RequestChannel connect(Address broker, String purpose);

    /** The same, with a client id and a time-out of the caller's. */
    RequestChannel connect(Address broker, String clientId, int timeoutMillis);

    /** One attempt, on a connection of its own. Empty if the broker cannot be reached, hangs up or takes too long. */
    default <R extends Response> CompletionStage<Optional<R>> askOnce(
            Address broker, String clientId, int timeoutMillis, Request<R> request, int version) {
        RequestChannel channel = connect(broker, clientId, timeoutMillis);
        return channel.send(request, version).handle((response, failure) -> {
            channel.close();
            return Optional.ofNullable(response);
        });
    }

    /** One attempt, at whichever broker is thought to be the controller. */
    <R extends Response> CompletionStage<R> askController(Request<R> request, int version);
}
