package io.rookery.broker.api;

import io.rookery.network.Call;
import io.rookery.network.Reply;
import io.rookery.network.Session;
import io.rookery.protocol.Request;
import io.rookery.protocol.message.Api;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The broker's side of one connection. */
final class Connection implements Session {
    private final Router router;
    private final Session produce;
    private @Nullable Runnable onDisconnect;

    Connection(Router router, Session produce) {
        this.router = router;
        this.produce = produce;
    }

    @Override
    public CompletionStage<Reply> handle(Call call, Request<?> request) {
        onDisconnect = null;
        return request.api() == Api.PRODUCE
                ? produce.handle(call, request)
                : router.route(new Caller(call, this), request);
    }

    void onDisconnect(Runnable task) {
        onDisconnect = task;
    }

    @Override
    public void closed(boolean aborted) {
        if (onDisconnect != null) {
            onDisconnect.run();
        }
        produce.closed(aborted);
    }
}
