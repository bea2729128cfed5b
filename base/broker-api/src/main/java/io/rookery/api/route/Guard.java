package io.rookery.api.route;

import io.rookery.protocol.Request;
import io.rookery.protocol.Response;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Stands before one API's handler. It refuses a request, passes on the allowed part of it, or filters the answer. */
interface Guard<Q extends Request<R>, R extends Response> {
    CompletionStage<R> check(Access access, Q request, Function<Q, CompletionStage<R>> handler);
}
