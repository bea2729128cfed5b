package io.rookery.routing.delivery;

import java.util.concurrent.Executor;

/** Runs the callbacks of one attempt on the routes' lane, and drops them once it has ended. */
final class AttemptExecutor implements Executor {
    private final Executor lane;
    private boolean ended;

    AttemptExecutor(Executor lane) {
        this.lane = lane;
    }

    @Override
    public void execute(Runnable task) {
        lane.execute(() -> {
            if (!ended) {
                task.run();
            }
        });
    }

    void end() {
        ended = true;
    }
}
