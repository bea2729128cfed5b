package io.rookery.tracing.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.tracing.count.ReadLoop;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacedJobsTest {
    private final Simulation simulation = new Simulation(20);
    private final Scheduler scheduler = simulation.newScheduler();
    private final PacedJobs jobs = new PacedJobs(new Environment(simulation, scheduler, simulation.random()));
    private final AtomicInteger reads = new AtomicInteger();

    @Test
    void aJobWorksOnlyWhileItIsAskedFor() {
        long cursor = advance(0, "mine").cursor();
        simulation.runFor(5000);
        assertThat(reads).hasValue(64);

        assertThat(advance(cursor, "mine").result()).contains(100);
    }

    @Test
    void anotherCallersCursorStartsAJobOfItsOwn() {
        long cursor = advance(0, "mine").cursor();

        assertThat(advance(cursor, "yours").cursor()).isNotEqualTo(cursor);
    }

    @Test
    void abandonedJobsMakeRoomInTime() {
        IntStream.range(0, 8).forEach(number -> advance(0, "job" + number));
        assertThatThrownBy(() -> advance(0, "ninth")).hasMessageContaining("Ask again");

        simulation.runFor(16_000);
        assertThat(advance(0, "ninth").cursor()).isNotZero();
    }

    private PacedJobs.Progress<Integer> advance(long cursor, String subject) {
        return simulation.resultOf(jobs.advance(cursor, subject, Integer.class, pace -> {
            var own = new AtomicInteger();
            return ReadLoop.repeat(
                            scheduler.workers(),
                            () -> pace.get().thenApply(allowed -> {
                                reads.incrementAndGet();
                                return own.incrementAndGet() < 100;
                            }))
                    .thenApply(done -> own.get());
        }));
    }
}
