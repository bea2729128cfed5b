package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class OwningExecutorTest {
    private final List<ThreadOwnershipException> violations = new CopyOnWriteArrayList<>();
    private final Simulation simulation = new Simulation(1);
    private final Scheduler process = simulation.newScheduler();
    private final OwningExecutor simulated = new OwningExecutor("the owner", process.lane("own"), violations::add);

    @Test
    void anotherThreadIsRefusedEvenWhileATaskRuns() {
        try (var threads = new ThreadScheduler("test", 1)) {
            var owner = new OwningExecutor("the owner", threads.lane("own"), violations::add);
            var begun = new CompletableFuture<Void>();
            var released = new CompletableFuture<Void>();
            CompletableFuture<Void> task = CompletableFuture.runAsync(
                    () -> {
                        begun.complete(null);
                        released.join();
                        owner.checkOwner();
                    },
                    owner);
            begun.join();
            try {
                assertThatThrownBy(owner::checkOwner)
                        .isInstanceOf(ThreadOwnershipException.class)
                        .hasMessageContaining("the owner")
                        .hasMessageContaining(Thread.currentThread().getName());
            } finally {
                released.complete(null);
            }
            task.join();
        }

        assertThat(violations).hasSize(1);
    }

    @Test
    void anotherLaneIsRefusedThoughASimulationRunsBothOnOneThread() {
        simulation.resultOf(CompletableFuture.runAsync(simulated::checkOwner, simulated));
        assertThat(violations).isEmpty();

        CompletableFuture<Void> elsewhere = CompletableFuture.runAsync(simulated::checkOwner, process.lane("other"));

        assertThatThrownBy(() -> simulation.resultOf(elsewhere)).hasCauseInstanceOf(ThreadOwnershipException.class);
        assertThat(violations).hasSize(1);
    }

    @Test
    void ownershipOutlastsANestedTaskAndEndsWithAFailedOne() {
        simulated.execute(() -> {
            simulated.runNow(() -> {});
            simulated.checkOwner();
            throw new ArithmeticException();
        });

        assertThatThrownBy(simulation::runReady).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(simulated::checkOwner).isInstanceOf(ThreadOwnershipException.class);
    }
}
