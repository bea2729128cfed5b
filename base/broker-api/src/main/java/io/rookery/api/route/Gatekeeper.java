package io.rookery.api.route;

import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Request;
import io.rookery.protocol.message.Api;
import java.util.concurrent.CompletionStage;

/** Decides which requests reach their handlers, on a broker that has an authorizer. */
public interface Gatekeeper {
    /** One connection's gate, which lives on its loop. */
    interface Gate {
        /** Takes over the request. It answers it, or passes all or part of it to the handlers. */
        CompletionStage<Reply> admit(RequestContext call, Request<?> request);
    }

    /** What lies behind a gate. */
    interface Handlers {
        CompletionStage<Reply> serve(RequestContext call, Request<?> request, Rights rights);
    }

    /** An API without a guard is not served. */
    boolean guards(Api api);

    Gate newGate(Handlers handlers);
}
