package io.rookery.network;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Request;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Tells, by its requests, whether a connection in the reserve is a broker's. */
record ReserveSession(Session session, Admissions.Place place) implements Session {
    @Override
    public CompletionStage<Reply> handle(Call call, Request<?> request) {
        if (place.isInReserve() && !isGreeting(request)) {
            Optional<String> objection = isFromBroker(call, request) ? place.heardBroker() : place.heardClient();
            if (objection.isPresent()) {
                request.release();
                return completedFuture(new Reply.HangUp(objection.get()));
            }
        }
        return session.handle(call, request);
    }

    @Override
    public void closed(boolean aborted) {
        session.closed(aborted);
    }

    private static boolean isGreeting(Request<?> request) {
        return switch (request.api().name()) {
            case "API_VERSIONS", "SASL_HANDSHAKE", "SASL_AUTHENTICATE" -> true;
            default -> false;
        };
    }

    private static boolean isFromBroker(Call call, Request<?> request) {
        if (request instanceof FetchRequest fetch) {
            return fetch.replicaId() >= 0 || fetch.replicaState().replicaId() >= 0;
        }
        if (request instanceof ListOffsetsRequest offsets) {
            return offsets.replicaId() >= 0;
        }
        if (request instanceof OffsetForLeaderEpochRequest epochs) {
            return epochs.replicaId() >= 0;
        }
        return switch (request.api().name()) {
            case "LEADER_AND_ISR",
                    "STOP_REPLICA",
                    "UPDATE_METADATA",
                    "CONTROLLED_SHUTDOWN",
                    "ALTER_PARTITION",
                    "ALLOCATE_PRODUCER_IDS",
                    "WRITE_TXN_MARKERS" -> true;
            // From this version on, it is a leader that checks a producer's transaction.
            case "ADD_PARTITIONS_TO_TXN" -> call.version() >= 4;
            default -> false;
        };
    }
}
