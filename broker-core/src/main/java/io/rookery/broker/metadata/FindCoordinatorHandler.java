package io.rookery.broker.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.api.Caller;
import io.rookery.broker.api.Handler;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.FindCoordinatorResponse;
import java.util.concurrent.CompletionStage;

/** Says that there is no coordinator. Some clients judge by this API's presence what else a broker can do. */
public record FindCoordinatorHandler() implements Handler<FindCoordinatorRequest, FindCoordinatorResponse> {
    private static final ErrorCode ERROR = ErrorCode.COORDINATOR_NOT_AVAILABLE;
    private static final String MESSAGE = "This broker coordinates neither groups nor transactions.";

    @Override
    public CompletionStage<FindCoordinatorResponse> handle(Caller caller, FindCoordinatorRequest request) {
        return completedFuture(new FindCoordinatorResponse(
                0,
                ERROR,
                MESSAGE,
                -1,
                "",
                -1,
                request.coordinatorKeys().stream()
                        .map(key -> new FindCoordinatorResponse.Coordinator(key, -1, "", -1, ERROR, MESSAGE))
                        .toList()));
    }
}
