package io.rookery.api.route;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One request's rights under an authorizer that may block. Its guard runs where it may wait for answers. Its handler
 * runs on the loop as ever, where a question without an answer yet is a retriable {@link ApiException}.
 */
public interface BlockingRights extends Rights {
    /** Called on the loop. The handlers of a connection's requests are called there, in the order of these calls. */
    <Q, R> CompletionStage<R> guard(
            ClientConnection connection,
            Guard<Q, R> guard,
            Access access,
            Q request,
            Function<Q, CompletionStage<R>> handler);

    /** Runs the step. If it fails for want of an answer, it is run again on the executor once that has come. */
    <T> CompletionStage<T> untilAnswered(Supplier<? extends CompletionStage<T>> step, Executor executor);
}
