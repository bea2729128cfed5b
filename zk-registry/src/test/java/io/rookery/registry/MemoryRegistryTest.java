package io.rookery.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.Simulation;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class MemoryRegistryTest extends RegistryContract {
    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);

    @Override
    protected Registry connect() {
        return zooKeeper.connect();
    }

    @Override
    protected <T> T resultOf(CompletionStage<T> stage) {
        return simulation.resultOf(stage);
    }

    @Override
    protected void expireSession(Registry registry) {
        ((MemoryRegistry) registry).expireSession();
    }

    @Test
    void cutOffClientLosesItsSessionAndGetsItsAnswersOnceHealed() {
        MemoryRegistry registry = zooKeeper.connect();
        resultOf(registry.write(List.of(ZnodeOperation.createEphemeral("/e", ""))));

        registry.cutOff();
        var read = registry.read("/e").toCompletableFuture();
        simulation.runFor(MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);

        assertThat(read).isNotDone();
        registry.heal();
        assertThat(resultOf(read)).isEmpty();
    }

    @Test
    void lostReplyMakesAWriteMeetItself() {
        MemoryRegistry registry = zooKeeper.connect();
        registry.loseNextReply("/a");

        WriteOutcome outcome = resultOf(registry.write(List.of(ZnodeOperation.create("/a", "mine"))));

        assertThat(outcome.status()).isEqualTo(WriteOutcome.Status.NODE_EXISTS);
        assertThat(zooKeeper.text("/a")).contains("mine");
    }
}
