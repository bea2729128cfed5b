package io.rookery.healing.leader;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Counts the probes of one link or disk that have ended well. One is under way at a time, so a slow one costs rounds. */
final class RepeatedProbe {
    private final Supplier<CompletionStage<?>> probe;
    private final Executor lane;
    private boolean underWay;
    private int successes;

    RepeatedProbe(Supplier<CompletionStage<?>> probe, Executor lane) {
        this.probe = probe;
        this.lane = lane;
    }

    void nextRound() {
        if (!underWay) {
            underWay = true;
            probe.get()
                    .whenCompleteAsync(
                            (result, failure) -> {
                                underWay = false;
                                successes += failure == null ? 1 : 0;
                            },
                            lane);
        }
    }

    int successes() {
        return successes;
    }
}
