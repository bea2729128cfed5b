package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.errors.RetriableException;

/** Waits for reassignments to end, and keeps the user informed. It outlasts a change of controller. */
final class ReassignmentWatch {
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(25);
    private static final Duration BETWEEN_LOGGED_LINES = Duration.ofSeconds(5);

    private final AdminConnection connection;
    private final Console console;
    private final ReassignmentProgress progress;
    private final long beganNanos = System.nanoTime();
    private Duration nextLine = Duration.ofSeconds(1);
    private List<String> told = List.of();

    ReassignmentWatch(AdminConnection connection, Console console, ReassignmentProgress progress) {
        this.connection = connection;
        this.console = console;
        this.progress = progress;
    }

    void untilEnded() {
        Duration pause = SHORTEST_PAUSE;
        while (!progress.active().isEmpty()) {
            Duration before = now();
            look();
            if (!progress.active().isEmpty()) {
                // A large cluster takes long to describe itself, and is asked that much less often.
                LockSupport.parkNanos(pause.plus(now().minus(before)).toNanos());
                pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new CommandException("Interrupted. The reassignments go on.");
            }
        }
    }

    private void look() {
        try {
            ProgressSample sample = ProgressSample.take(connection, progress.active());
            progress.update(sample, now());
            tell(progress.obstacles(sample, now()));
            if (console.isInteractive() || now().compareTo(nextLine) >= 0) {
                console.progress(progress.summary());
                nextLine = now().plus(BETWEEN_LOGGED_LINES);
            }
        } catch (CommandException e) {
            if (!(e.getCause() instanceof RetriableException)) {
                throw e;
            }
            tell(List.of("The cluster does not answer. The reassignments go on when it is back."));
        }
    }

    private void tell(List<String> obstacles) {
        obstacles.stream().filter(sentence -> !told.contains(sentence)).forEach(console::note);
        told = obstacles;
    }

    private Duration now() {
        return Duration.ofNanos(System.nanoTime() - beganNanos);
    }
}
