package io.rookery.controller.context;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.controller.state.ClusterState;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.Registry;
import io.rookery.runtime.OwningExecutor;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.ThreadOwnershipException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** Each event reads from ZooKeeper, or waits for a broker, and then changes the controller's state. */
class ControllerEventQueueTest {
    private static final int BROKER = 1;

    private final Simulation simulation = new Simulation(1);
    private final Scheduler process = simulation.newScheduler();
    private final Registry registry = new MemoryZooKeeper(simulation).connect(process);
    private final List<Throwable> faults = new ArrayList<>();
    private final OwningExecutor lane = new OwningExecutor("the lane", process.lane("controller"), faults::add);
    private final ControllerEventQueue events = new ControllerEventQueue(lane, process, () -> {}, this::resign);
    private final ClusterState cluster = new ClusterState(events);

    private void resign(Throwable fault) {
        faults.add(fault);
        events.end(cluster::forgetTopics);
    }

    private void assertCaught() {
        simulation.runFor(1_000);
        assertThat(faults).singleElement().isInstanceOf(ThreadOwnershipException.class);
        assertThat(cluster.isLeaving(BROKER)).isFalse();
    }

    @Test
    void continuationThatIsHandedTheQueueChangesTheState() {
        simulation.resultOf(
                events.submit(() -> registry.read("/any").thenRunAsync(() -> cluster.markLeaving(BROKER), events)));

        assertThat(cluster.isLeaving(BROKER)).isTrue();
        assertThat(faults).isEmpty();
    }

    @Test
    void continuationThatIsNotHandedTheQueueChangesNothingAndEndsTheController() {
        CompletionStage<Void> event =
                events.submit(() -> registry.read("/any").thenRun(() -> cluster.markLeaving(BROKER)));

        assertCaught();
        assertThatThrownBy(() -> simulation.resultOf(event)).hasCauseInstanceOf(ControllerMovedException.class);
    }

    @Test
    void slipIsCaughtInAStageThatNobodyReads() {
        events.submit(() -> {
            registry.read("/any").thenRun(() -> cluster.markLeaving(BROKER));
            return completedFuture(null);
        });

        assertCaught();
    }

    @Test
    void slipIsCaughtOnTheControllersOwnLane() {
        var brokersReply = new CompletableFuture<Void>();
        events.submit(() -> brokersReply.thenRun(() -> cluster.markLeaving(BROKER)));
        simulation.runReady();

        lane.execute(() -> brokersReply.complete(null));

        assertCaught();
    }
}
