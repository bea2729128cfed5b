package io.rookery.tiering.store;

import io.rookery.runtime.Simulation;
import java.util.concurrent.CompletionStage;

/** The simulator proves something only if its store behaves as the real ones do. */
class MemoryBucketTest extends ObjectStoreContract {
    private final Simulation simulation = new Simulation(1);
    private final ObjectStore store = new MemoryBucket(simulation).connect("test", simulation.newScheduler());

    @Override
    protected ObjectStore store() {
        return store;
    }

    @Override
    protected <T> T resultOf(CompletionStage<T> stage) {
        return simulation.resultOf(stage);
    }
}
