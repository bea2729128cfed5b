package io.rookery.replication;

import io.rookery.protocol.Address;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import java.util.concurrent.CompletionStage;

/** How replication reaches other brokers. */
public interface BrokerConnections {
    /** The epoch of this broker's current registration. */
    long brokerEpoch();

    RequestChannel connectToLeader(Address leader);

    /** One attempt, at whichever broker is thought to be the controller. */
    <R extends Response> CompletionStage<R> askController(Request<R> request, int version);
}
