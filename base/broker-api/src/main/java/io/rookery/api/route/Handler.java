package io.rookery.api.route;

import java.util.concurrent.CompletionStage;

/** Serves one API. It is called on the connection's loop, so it must not wait; any thread may complete its stage. */
public interface Handler<Q, R> {
    CompletionStage<R> handle(Caller caller, Q request);
}
