package io.rookery.api.peer;

import io.rookery.api.route.ConnectionState;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The serving side of a connection that carries {@link PeerCalls}. A request is held until any call of the connection
 * is done, or until the next request takes its place.
 *
 * @param <A> an answer
 * @param <R> a response
 */
public abstract class PeerAnswers<A, R> implements ConnectionState {
    private record Done<T>(long number, T answer) {}

    private final Executor loop;
    private final Queue<Done<A>> done = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private @Nullable CompletableFuture<R> held;

    protected PeerAnswers(Executor loop) {
        this.loop = loop;
    }

    protected abstract R response(List<Long> numbers, List<A> answers);

    protected abstract long sizeOf(A answer);

    /** Takes a request whose calls have been started. None of their stages may fail. */
    public final CompletionStage<R> respondTo(long firstNumber, List<CompletionStage<A>> calls) {
        // Before this request's calls can be among the answers, so that it is never held with nothing to wait for.
        respond();
        var response = new CompletableFuture<R>();
        held = response;
        for (int index = 0; index < calls.size(); index++) {
            long number = firstNumber + index;
            calls.get(index).thenAccept(answer -> {
                done.add(new Done<>(number, answer));
                wakeUp();
            });
        }
        respondIfAnyIsDone();
        return response;
    }

    @Override
    public final void endWaits(boolean peerClosed) {
        respond();
    }

    @Override
    public final void closed(boolean aborted) {
        respond();
    }

    // Even on the loop this is a task, so that the calls which one batch completes share a response.
    private void wakeUp() {
        if (wakeUpPending.compareAndSet(false, true)) {
            loop.execute(() -> {
                wakeUpPending.set(false);
                respondIfAnyIsDone();
            });
        }
    }

    private void respondIfAnyIsDone() {
        if (!done.isEmpty()) {
            respond();
        }
    }

    private void respond() {
        CompletableFuture<R> response = held;
        if (response == null) {
            return;
        }
        held = null;
        List<Long> numbers = new ArrayList<>();
        List<A> answers = new ArrayList<>();
        long bytes = 0;
        while (bytes < CallFormat.FULL_BYTES && !done.isEmpty()) {
            Done<A> next = done.remove();
            numbers.add(next.number());
            answers.add(next.answer());
            bytes += sizeOf(next.answer());
        }
        response.complete(response(numbers, answers));
    }
}
