package io.rookery.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MailboxTest {
    @Test
    void aTaskThatATaskCausesRunsAfterIt() {
        var mailbox = new Mailbox(Runnable::run);
        List<String> events = new ArrayList<>();

        mailbox.execute(() -> {
            mailbox.execute(() -> events.add("inner"));
            events.add("outer");
            throw new IllegalStateException("a fault must not strand the rest");
        });

        assertThat(events).containsExactly("outer", "inner");
    }

    @Test
    void tasksFromManyThreadsNeverOverlap() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(5);
        var mailbox = new Mailbox(threads);
        var done = new CountDownLatch(200_000);
        int[] unguarded = {0};
        try {
            for (int sender = 0; sender < 4; sender++) {
                threads.execute(() -> IntStream.range(0, 50_000)
                        .forEach(i -> mailbox.execute(() -> {
                            unguarded[0]++;
                            done.countDown();
                        })));
            }
            assertThat(done.await(1, TimeUnit.MINUTES)).isTrue();
        } finally {
            threads.shutdown();
        }
        assertThat(unguarded[0]).isEqualTo(200_000);
    }
}
