package io.rookery.console.visitor;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.route.Caller;
import io.rookery.network.FlowControl;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.network.http.HttpHandler;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.VisitorEnvelopeRequest;
import io.rookery.protocol.message.VisitorEnvelopeResponse;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Serves a visitor's request on this broker, as if it had come on a connection of its own: it is counted, held to the
 * visitor's quotas, routed, guarded and audited. Requests and answers are bytes on the heap, so nobody has to release
 * them. Any thread may call it.
 */
public final class VisitorSessions {
    static final int MAX_TIMEOUT_MILLIS = 10_000;

    // There is no socket to stop reading, and the console bounds its own calls.
    private static final FlowControl NO_SOCKET = new FlowControl() {
        @Override
        public void keep(long change) {}

        @Override
        public void setMuted(boolean muted) {}
    };

    private final BrokerContext context;
    private final Supplier<Session> newSession;
    private final BooleanSupplier isClosed;
    private final Executor lane;

    public VisitorSessions(BrokerContext context, Supplier<Session> newSession, BooleanSupplier isClosed) {
        this.context = context;
        this.newSession = newSession;
        this.isClosed = isClosed;
        lane = context.scheduler().lane("console");
    }

    /** Serves what another broker's console has passed on. */
    public CompletionStage<VisitorEnvelopeResponse> open(Caller caller, VisitorEnvelopeRequest envelope) {
        // Without an authorizer, only this keeps a client from writing another's name into the audit log.
        if (!caller.context().peer().listener().equals(context.settings().interBrokerListener())) {
            return completedFuture(new VisitorEnvelopeResponse(
                    ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
                    "Only the inter-broker listener takes a visitor's requests.",
                    Bytes.EMPTY));
        }
        // The address goes into the audit log as it is.
        if (!envelope.host().matches("[\\w.:%-]{1,255}")) {
            return completedFuture(new VisitorEnvelopeResponse(
                    ErrorCode.INVALID_REQUEST, "The visitor's host is not an address.", Bytes.EMPTY));
        }
        var visitor = new Visitor(new Principal(envelope.principalType(), envelope.principalName()), envelope.host());
        return serve(visitor, envelope.message(), Math.min(envelope.timeoutMs(), MAX_TIMEOUT_MILLIS));
    }

    Executor lane() {
        return lane;
    }

    /** A request that gets no answer is an error in the result. The stage fails only for a fault of the broker. */
    CompletionStage<VisitorEnvelopeResponse> serve(Visitor visitor, Bytes message, int timeoutMillis) {
        return completedFuture(message)
                .thenComposeAsync(frame -> handle(visitor, frame, timeoutMillis), lane)
                .exceptionally(VisitorSessions::refusal);
    }

    RequestContext contextOf(Visitor visitor, RequestHeader header) {
        var peer = new Peer(
                HttpHandler.LISTENER, visitor.host(), lane, context.settings().interBrokerListener());
        return new RequestContext(peer, visitor.principal(), header, 0, 0, 0, NO_SOCKET);
    }

    private CompletionStage<VisitorEnvelopeResponse> handle(Visitor visitor, Bytes message, int timeoutMillis) {
        if (isClosed.getAsBoolean()) {
            throw new ApiException(ErrorCode.NETWORK_EXCEPTION, "The broker is stopping.");
        }
        // A copy, since a write is given its offsets in place.
        ByteBuf frame = Unpooled.wrappedBuffer(message.toArray());
        RequestHeader header = RequestHeader.read(frame);
        if (header.api() == Api.VISITOR_ENVELOPE) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "An envelope cannot hold another.");
        }
        Request<?> request = header.readRequest(frame);
        Session session = newSession.get();
        var answer = new CompletableFuture<VisitorEnvelopeResponse>();
        Timer timer = context.scheduler()
                .after(
                        timeoutMillis,
                        () -> answer.completeExceptionally(new ApiException(
                                ErrorCode.REQUEST_TIMED_OUT,
                                "The request was not served in time. The broker is busy, or a quota holds you back.")));
        completedFuture(request)
                .thenCompose(whole -> session.handle(contextOf(visitor, header), whole))
                // Fetched records are still in their files.
                .thenApplyAsync(
                        reply -> write(header, reply),
                        header.api() == Api.FETCH ? context.scheduler().clientReaders() : lane)
                .whenComplete((written, failure) -> {
                    if (failure == null) {
                        answer.complete(written);
                    } else {
                        answer.completeExceptionally(failure);
                    }
                });
        return answer.whenCompleteAsync(
                (written, failure) -> {
                    timer.cancel();
                    session.closed(failure != null);
                },
                lane);
    }

    private static VisitorEnvelopeResponse write(RequestHeader header, Reply reply) {
        if (!(reply instanceof Reply.Answer answer)) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    reply instanceof Reply.HangUp hangUp ? hangUp.reason() + "." : "The request has no answer.");
        }
        try {
            ByteBuf frame = Unpooled.buffer();
            header.writeResponse(answer.response(), frame, Records::copyTo);
            return new VisitorEnvelopeResponse(ErrorCode.NONE, null, Bytes.wrap(ByteBufUtil.getBytes(frame)));
        } finally {
            answer.response().release();
        }
    }

    private static VisitorEnvelopeResponse refusal(Throwable failure) {
        Throwable cause = Stages.cause(failure);
        if (cause instanceof ApiException refused) {
            return new VisitorEnvelopeResponse(refused.code(), refused.getMessage(), Bytes.EMPTY);
        }
        if (cause instanceof MalformedMessageException) {
            return new VisitorEnvelopeResponse(
                    ErrorCode.INVALID_REQUEST, "The request is malformed: " + cause.getMessage() + ".", Bytes.EMPTY);
        }
        if (cause instanceof UncheckedIOException) {
            return new VisitorEnvelopeResponse(
                    ErrorCode.KAFKA_STORAGE_ERROR, "The records cannot be read from the disk.", Bytes.EMPTY);
        }
        throw new CompletionException(cause);
    }
}
