package io.rookery.simulator.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Optional;

/** A client that works through the faults, and remembers what it was promised. */
abstract class Workload {
    final RunContext stage;
    final Client client;
    private boolean windingDown;
    private boolean inLastRound;
    private boolean done;

    Workload(RunContext stage, String name) {
        this.stage = stage;
        this.client = new Client(stage, name);
    }

    abstract void start();

    /** Compares the promises with the committed values that a consumer finds in a partition at the end. */
    void verify(TopicPartition partition, List<String> found) {}

    /** Whether it has made what it needs before the faults begin. */
    boolean isReady() {
        return true;
    }

    /** Compares the promises with what the cluster has committed at the end. */
    void verify() {}

    /** Asks for one more round, which shows that the cluster works again. */
    final void windDown() {
        windingDown = true;
    }

    final boolean isDone() {
        return done;
    }

    /** What it still waits for, once it winds down. */
    Optional<String> complaint() {
        return done ? Optional.empty() : Optional.of(client + " is stuck");
    }

    final void nextRound(int longestPauseMillis, Runnable round) {
        done = inLastRound;
        inLastRound = windingDown;
        if (!done) {
            client.pause(inLastRound ? 0 : longestPauseMillis, round);
        }
    }

    /** Every value is unique, and starts with the name of its writer. */
    final String value(Object suffix) {
        return client.name() + ":" + suffix;
    }

    final void requireOwnValues(TopicPartition partition, List<String> found, List<String> expected) {
        assertThat(found.stream().filter(value -> value.startsWith(value(""))).toList())
                .as("what %s has in %s", client.name(), partition)
                .isEqualTo(expected);
    }
}
