package io.rookery.plugins.session;

import io.rookery.api.route.ConnectionState;
import io.rookery.network.RequestContext;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs the guards of one connection off its loop, one at a time and in order. It is used only on that loop. */
final class GuardQueue implements ConnectionState {
    /** Exactly one of its two tasks runs. */
    static final class Turn {
        private final RequestContext call;
        private final CompletionStage<?> ready;
        private final Executor threads;
        private final Runnable check;
        private final Runnable drop;
        private final AtomicBoolean taken = new AtomicBoolean();

        Turn(RequestContext call, CompletionStage<?> ready, Executor threads, Runnable check, Runnable drop) {
            this.call = call;
            this.ready = ready;
            this.threads = threads;
            this.check = check;
            this.drop = drop;
        }

        private boolean take() {
            return taken.compareAndSet(false, true);
        }
    }

    // The first is under way.
    private final Queue<Turn> turns = new ArrayDeque<>(2);
    private boolean closed;

    void add(Turn turn) {
        if (closed) {
            turn.drop.run();
            return;
        }
        turns.add(turn);
        // This also keeps the connection's session open after its peer has left, for a write that wants no answer.
        turn.call.flow().keep(turn.call.memory());
        if (turns.size() == 1) {
            begin(turn);
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void endWaits(boolean peerClosed) {
        // A guard does not wait by choice.
    }

    @Override
    public void closed(boolean aborted) {
        closed = true;
        while (!turns.isEmpty()) {
            Turn turn = turns.remove();
            if (turn.take()) {
                turn.drop.run();
                turn.call.flow().keep(-turn.call.memory());
            }
        }
    }

    private void begin(Turn turn) {
        turn.ready.whenCompleteAsync(
                (ready, failure) -> {
                    if (turn.take()) {
                        try {
                            (failure == null ? turn.check : turn.drop).run();
                        } finally {
                            // The guard has queued its handler on the loop already, so the next one's comes behind it.
                            turn.call.peer().loop().execute(() -> finish(turn));
                        }
                    }
                },
                turn.threads);
    }

    private void finish(Turn turn) {
        turn.call.flow().keep(-turn.call.memory());
        if (!closed) {
            turns.remove();
            if (!turns.isEmpty()) {
                begin(turns.element());
            }
        }
    }
}
