package io.rookery.broker.produce;

import io.rookery.api.route.ConnectionState;
import io.rookery.api.trace.RangeObserver;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.records.InflationBudget;
import io.rookery.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The produce requests of one connection. They are appended in arrival order while earlier ones wait for replicas: on
 * the loop if that is quick, and otherwise on a worker while the later ones queue. They also queue behind one that waits
 * for its transaction's coordinator.
 */
final class ProducePipeline implements ConnectionState {
    private final ProduceContext context;
    private final RetriableRefusals refusals;
    // The head is the one that is on a worker or being verified.
    private final Queue<PendingProduce> queue = new ArrayDeque<>(0);
    private final InflationBudget budget = new InflationBudget();
    private long repliesSent;
    private boolean peerClosed;

    ProducePipeline(ProduceContext context) {
        this.context = context;
        this.refusals = new RetriableRefusals(context.gaps());
    }

    CompletionStage<Reply> handle(RequestContext call, ProduceRequest request, RangeObserver observer) {
        var produce = new PendingProduce(call, request, context, observer);
        if (peerClosed && produce.expectsAnswer()) {
            produce.drop();
            return produce.reply();
        }
        // Answers leave at the end of the loop's turn, so another turn has begun.
        if (produce.expectsAnswer() && call.repliesSent() != repliesSent) {
            repliesSent = call.repliesSent();
            budget.refill();
        }
        produce.startVerification(context.verifier());
        queue.add(produce);
        if (queue.size() == 1) {
            drain(call.peer().loop());
        }
        produce.setQueued(!queue.isEmpty());
        return produce.reply();
    }

    private void drain(Executor loop) {
        while (!queue.isEmpty()) {
            PendingProduce head = queue.element();
            if (head.isDropped()) {
                queue.remove();
                continue;
            }
            CompletableFuture<?> check = head.unfinishedCheck();
            if (check != null) {
                check.thenRunAsync(() -> drain(loop), loop);
                return;
            }
            if (!head.isQuick(budget)) {
                appendOnWorker(head, loop);
                return;
            }
            queue.remove().append(refusals);
            head.setQueued(false);
        }
    }

    private void appendOnWorker(PendingProduce head, Executor loop) {
        Scheduler scheduler = context.scheduler();
        boolean waitsForDisk = head.waitsForDisk();
        if (waitsForDisk) {
            head.onQueuedForDisk();
        }
        Executor workers = waitsForDisk ? scheduler.diskWorkers() : scheduler.workers();
        workers.execute(() -> {
            if (head.claim()) {
                head.append(refusals);
            }
            loop.execute(() -> {
                queue.remove().setQueued(false);
                budget.refill();
                drain(loop);
            });
        });
    }

    @Override
    public void endWaits(boolean peerClosed) {
        if (peerClosed) {
            this.peerClosed = true;
            drop(PendingProduce::expectsAnswer);
        }
    }

    @Override
    public void closed(boolean aborted) {
        drop(produce -> aborted || produce.expectsAnswer());
    }

    /** What is still queued must not land after the client has sent it again on another connection. */
    private void drop(Predicate<PendingProduce> unwanted) {
        queue.stream().filter(unwanted).forEach(PendingProduce::drop);
        // The head stays, for the worker or the verifier will come back to it.
        List<PendingProduce> left = Stream.concat(
                        queue.stream().limit(1), queue.stream().skip(1).filter(produce -> !produce.isDropped()))
                .toList();
        queue.clear();
        queue.addAll(left);
    }
}
