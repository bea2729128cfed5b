package io.rookery.api.route;

import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Checks a request against its sender's rights. It refuses it, passes on the allowed part, or filters the answer. Under
 * {@link BlockingRights} it runs off the loop, so it must touch no state of the connection.
 */
public interface Guard<Q, R> {
    CompletionStage<R> check(Access access, Q request, Function<Q, CompletionStage<R>> handler);
}
