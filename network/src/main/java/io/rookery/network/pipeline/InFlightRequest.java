package io.rookery.network.pipeline;

import io.netty.buffer.ByteBuf;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One request on its way through a {@link ServerPipeline}. Any thread may complete it; the rest is the loop's. */
final class InFlightRequest {
    private final RequestContext context;
    private final ByteBuf frame;
    private final int sizeInBytes;
    private @Nullable Reply reply;
    private boolean abandoned;
    private @Nullable CompletionStage<Reply> awaited;
    private long heapBytes;

    InFlightRequest(RequestContext context, ByteBuf frame) {
        this.context = context;
        this.frame = frame;
        sizeInBytes = frame.readableBytes();
    }

    static void release(@Nullable Reply reply) {
        if (reply instanceof Reply.Answer answer) {
            answer.response().release();
        }
    }

    RequestContext context() {
        return context;
    }

    int sizeInBytes() {
        return sizeInBytes;
    }

    /** Notes that its reply is not ready at once, and what it takes on the heap meanwhile. */
    void await(CompletionStage<Reply> stage, long estimate) {
        awaited = stage;
        heapBytes = estimate;
    }

    long heapBytes() {
        return heapBytes;
    }

    /** Runs the task, on any thread, when the session has done with a request that has had to wait. */
    void afterWait(Runnable task) {
        if (awaited != null) {
            awaited.whenComplete((ready, failure) -> task.run());
        }
    }

    /** Whether the next request must wait for it even though nobody will read its reply. */
    boolean holdsUpAfterClose() {
        return switch (context.header().api()) {
            case PRODUCE, JOIN_GROUP, SYNC_GROUP -> false;
            default -> reply() == null;
        };
    }

    /** Whether it is a request that can carry a share consumer's acknowledgements. */
    boolean mayAcknowledge() {
        return context.header().api() == Api.SHARE_ACKNOWLEDGE
                || context.header().api() == Api.SHARE_FETCH;
    }

    /** Whether it may be served while the other still waits for its reply. */
    boolean mayOverlap(InFlightRequest earlier) {
        Api api = context.header().api();
        return api == earlier.context.header().api()
                && (api == Api.PRODUCE || api == Api.ACCESS_PROGRESS || api == Api.WRITE_TOPICS);
    }

    /** Either this or {@link #discardFrame} is called, once. */
    Request<?> decode() {
        try {
            return asksForUnknownVersions()
                    ? ApiVersionsRequest.DEFAULT
                    : context.header().readRequest(frame);
        } finally {
            frame.release();
        }
    }

    void discardFrame() {
        frame.release();
    }

    RequestHeader replyHeader() {
        RequestHeader header = context.header();
        return asksForUnknownVersions()
                ? new RequestHeader(header.api(), 0, header.correlationId(), header.clientId())
                : header;
    }

    /** False if nobody waits for the reply any more, in which case it has been released. */
    boolean complete(Reply ready) {
        synchronized (this) {
            if (!abandoned) {
                reply = ready;
                return true;
            }
        }
        release(ready);
        return false;
    }

    synchronized @Nullable Reply reply() {
        return reply;
    }

    void abandon() {
        synchronized (this) {
            abandoned = true;
        }
        release(reply());
    }

    // A newer client opens with its own highest version, and learns ours from an answer in version 0.
    private boolean asksForUnknownVersions() {
        return context.header().api() == Api.API_VERSIONS && !Api.API_VERSIONS.has(context.version());
    }
}
