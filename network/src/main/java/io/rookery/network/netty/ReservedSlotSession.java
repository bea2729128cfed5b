package io.rookery.network.netty;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.BrokerRequests;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.message.Request;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Tells, by its requests, whether a connection in the reserve is a broker's. */
record ReservedSlotSession(Session session, ConnectionQuotas.Slot slot) implements Session {
    @Override
    public CompletionStage<Reply> handle(RequestContext context, Request<?> request) {
        if (slot.isInReserve() && !isGreeting(request)) {
            Optional<String> objection =
                    BrokerRequests.includes(context, request) ? slot.heardBroker() : slot.heardClient();
            if (objection.isPresent()) {
                request.release();
                return completedFuture(new Reply.HangUp(objection.get()));
            }
        }
        return session.handle(context, request);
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
