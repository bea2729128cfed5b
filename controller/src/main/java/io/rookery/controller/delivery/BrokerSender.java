package io.rookery.controller.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.OwningExecutor;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one broker its requests one at a time, in order, each until it is answered. It lives on the controller's lane. */
final class BrokerSender {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerSender.class);
    private static final int RETRY_MILLIS = 100;

    private final Queue<QueuedRequest<?>> queue = new ArrayDeque<>();
    private final int brokerId;
    private final Scheduler scheduler;
    private final OwningExecutor lane;
    private CompletableFuture<Void> lastSettled = completedFuture(null);
    private RequestChannel channel;
    private boolean failing;
    private boolean closed;

    private record QueuedRequest<R extends Response>(
            Request<R> request, int version, Consumer<R> onReply, boolean isRetried, CompletableFuture<Void> settled) {}

    BrokerSender(int brokerId, RequestChannel channel, Scheduler scheduler, OwningExecutor lane) {
        this.brokerId = brokerId;
        this.channel = channel;
        this.scheduler = scheduler;
        this.lane = lane;
    }

    <R extends Response> void send(Request<R> request, int version, Consumer<R> onReply) {
        enqueue(request, version, onReply, true);
    }

    /** A broker hangs up on a request that it does not know, so trying that again would hold up every later one. */
    <R extends Response> CompletionStage<Void> sendOnce(Request<R> request, int version, Consumer<R> onReply) {
        enqueue(request, version, onReply, false);
        return settled();
    }

    private <R extends Response> void enqueue(Request<R> request, int version, Consumer<R> onReply, boolean isRetried) {
        lane.checkOwner();
        lastSettled = new CompletableFuture<>();
        queue.add(new QueuedRequest<>(request, version, onReply, isRetried, lastSettled));
        if (queue.size() == 1) {
            attempt(queue.element());
        }
    }

    /** Completes when all that is queued has been answered, or as soon as the broker proves to be out of reach. */
    CompletionStage<Void> settled() {
        return failing ? completedFuture(null) : lastSettled;
    }

    boolean isFailing() {
        return failing;
    }

    /** A request that is under way fails, and so is sent again. */
    void redirect(RequestChannel next) {
        lane.checkOwner();
        RequestChannel old = channel;
        channel = next;
        old.close();
    }

    void close() {
        lane.checkOwner();
        closed = true;
        channel.close();
        releaseWaiters();
    }

    private <R extends Response> void attempt(QueuedRequest<R> queued) {
        lane.checkOwner();
        if (closed) {
            return;
        }
        channel.send(queued.request(), queued.version())
                .whenCompleteAsync(
                        (reply, failure) -> {
                            if (closed) {
                                return;
                            }
                            if (failure == null) {
                                answered(queued, reply);
                            } else if (!queued.isRetried()) {
                                sendNext();
                                queued.settled().complete(null);
                            } else {
                                failed(queued, Stages.cause(failure));
                            }
                        },
                        lane);
    }

    private <R extends Response> void answered(QueuedRequest<R> queued, R reply) {
        lane.checkOwner();
        if (failing) {
            failing = false;
            LOG.info("The controller has reached broker {}", brokerId);
        }
        sendNext();
        queued.onReply().accept(reply);
        queued.settled().complete(null);
    }

    private void sendNext() {
        queue.remove();
        if (!queue.isEmpty()) {
            attempt(queue.element());
        }
    }

    private void failed(QueuedRequest<?> queued, Throwable cause) {
        lane.checkOwner();
        if (!failing) {
            failing = true;
            LOG.warn("The controller cannot reach broker {}, and keeps trying: {}", brokerId, cause.getMessage());
            releaseWaiters();
        }
        scheduler.after(RETRY_MILLIS, () -> lane.execute(() -> attempt(queued)));
    }

    private void releaseWaiters() {
        List.copyOf(queue).forEach(queued -> queued.settled().complete(null));
    }
}
