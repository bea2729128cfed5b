package io.rookery.network;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Request;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Tells, by its requests, whether a connection in the reserve is a broker's. */
record ReserveSession(Session session, ConnectionQuotas.Place place) implements Session {
    @Override
    public CompletionStage<Reply> handle(RequestContext call, Request<?> request) {
        if (place.isInReserve() && !isGreeting(request)) {
            Optional<String> objection =
                    BrokerRequests.includes(call, request) ? place.heardBroker() : place.heardClient();
            if (objection.isPresent()) {
                request.release();
                return completedFuture(new Reply.HangUp(objection.get()));
            }
        }
        return session.handle(call, request);
    }

    @Override
    public void endWaits(boolean peerClosed) {
        session.endWaits(peerClosed);
    }

    @Override
    public void closed(boolean aborted) {
        session.closed(aborted);
    }

    private static boolean isGreeting(Request<?> request) {
        return switch (request.api()) {
            case API_VERSIONS, SASL_HANDSHAKE, SASL_AUTHENTICATE -> true;
            default -> false;
        };
    }
}
