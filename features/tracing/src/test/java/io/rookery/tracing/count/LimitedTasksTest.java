package io.rookery.tracing.count;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LimitedTasksTest {
    private final LimitedTasks tasks = new LimitedTasks(2, Runnable::run);
    private final List<CompletableFuture<Void>> begun = new ArrayList<>();

    @Test
    void aTaskBeginsOnceAnotherHasEndedInAnyWay() {
        tasks.run(() -> {
            throw new IllegalStateException();
        });
        for (int task = 0; task < 5; task++) {
            tasks.run(this::begin);
        }
        assertThat(begun).hasSize(2);

        begun.get(1).complete(null);
        begun.get(0).completeExceptionally(new IllegalStateException());

        assertThat(begun).hasSize(4);
    }

    private CompletableFuture<Void> begin() {
        var task = new CompletableFuture<Void>();
        begun.add(task);
        return task;
    }
}
