package io.rookery.controller.context;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.TooLargeException;
import io.rookery.registry.Waits;
import io.rookery.runtime.OwningExecutor;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.ThreadOwner;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Handles one event at a time on the controller's lane. An event's ZooKeeper work is asynchronous, and the next event
 * waits for it. As an executor, the queue is how an event gets back onto the lane; after the end it drops such tasks,
 * so nothing of a former controller runs on.
 *
 * <p>The controller's state has no locks, so every continuation that changes it must be handed the queue, as in {@code
 * thenComposeAsync(next, context.events())}. Each change calls {@link #checkOwner} first. A continuation that was not
 * handed the queue therefore changes nothing, and the controller resigns as after any other fault.
 */
public final class ControllerEventQueue implements Executor, ThreadOwner {
    private record Event<T>(Supplier<CompletionStage<T>> work, CompletableFuture<T> result) {}

    private final Queue<Event<?>> events = new ArrayDeque<>();
    private final OwningExecutor lane;
    private final OwningExecutor continuations;
    private final Scheduler scheduler;
    private final Runnable afterEach;
    private final Consumer<Throwable> onFault;
    private boolean ended;
    private volatile int size;

    public ControllerEventQueue(
            OwningExecutor lane, Scheduler scheduler, Runnable afterEach, Consumer<Throwable> onFault) {
        this.lane = lane;
        this.scheduler = scheduler;
        this.afterEach = afterEach;
        this.onFault = onFault;
        this.continuations = new OwningExecutor("the controller's event queue", lane, this::reportFault);
    }

    /** Any thread may call this. The stage completes on the lane, or fails there with {@link ControllerMovedException} or {@link TooLargeException}. */
    public <T> CompletionStage<T> submit(Supplier<CompletionStage<T>> work) {
        var event = new Event<T>(work, new CompletableFuture<>());
        lane.execute(() -> {
            if (ended) {
                event.result().completeExceptionally(new ControllerMovedException());
                return;
            }
            events.add(event);
            size = events.size();
            if (events.size() == 1) {
                start(event);
            }
        });
        return event.result();
    }

    public <T> void submitAfter(long delayMillis, Supplier<CompletionStage<T>> work) {
        scheduler.after(delayMillis, () -> submit(work));
    }

    /** Completes when the events queued so far have been handled, the controller has resigned, or the time is up. */
    public CompletionStage<Void> caughtUp(long limitMillis) {
        return Waits.atMost(limitMillis, submit(() -> completedFuture(null)), scheduler);
    }

    /** The events that are not finished. Any thread may ask. */
    public int size() {
        return size;
    }

    @Override
    public void execute(Runnable continuation) {
        continuations.execute(() -> {
            if (!ended) {
                continuation.run();
            }
        });
    }

    /** Passes only within an event or a continuation that was handed this queue. Other work on the lane fails too. */
    @Override
    public void checkOwner() {
        continuations.checkOwner();
    }

    /** Call it on the lane. The clean-up is the last work that may change the controller's state. */
    public void end(Runnable cleanUp) {
        lane.checkOwner();
        ended = true;
        events.forEach(event -> event.result().completeExceptionally(new ControllerMovedException()));
        events.clear();
        size = 0;
        continuations.runNow(cleanUp);
    }

    private void reportFault(Throwable fault) {
        execute(() -> onFault.accept(fault));
    }

    private <T> void start(Event<T> event) {
        CompletableFuture.supplyAsync(event.work(), this)
                .thenCompose(Function.identity())
                .thenAcceptAsync(result -> finish(event, result), this)
                .exceptionallyAsync(
                        fault -> {
                            if (Stages.cause(fault) instanceof TooLargeException) {
                                // Whoever asked would otherwise ask the next controller, and make it resign too.
                                event.result().completeExceptionally(fault);
                            }
                            onFault.accept(Stages.cause(fault));
                            return null;
                        },
                        this);
    }

    private <T> void finish(Event<T> event, T result) {
        afterEach.run();
        events.remove();
        size = events.size();
        if (!events.isEmpty()) {
            start(events.element());
        }
        event.result().complete(result);
    }
}
