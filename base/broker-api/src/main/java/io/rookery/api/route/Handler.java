package io.rookery.api.route;

import io.rookery.protocol.Request;
import io.rookery.protocol.Response;
import java.util.concurrent.CompletionStage;

/** Serves one API. It is called on the connection's loop, so it must not wait; any thread may complete its stage. */
public interface Handler<Q extends Request<R>, R extends Response> {
    CompletionStage<R> handle(Caller caller, Q request);
}
