package io.rookery.cli.scrub;

import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ScrubLogsRequest;
import io.rookery.protocol.message.ScrubLogsResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.Node;

/** Starts a scrub on each broker, and keeps the user informed until all have ended. */
final class ScrubWatch {
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(25);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
    private static final Duration BETWEEN_LOGGED_LINES = Duration.ofSeconds(5);

    private final BrokerCalls calls;
    private final Console console;
    private final Optional<String> topic;
    private final Map<Node, ScrubLogsResponse> progress = new TreeMap<>(Comparator.comparingInt(Node::id));
    private final long beganNanos = System.nanoTime();
    private Duration nextLine = Duration.ofSeconds(1);
    private Duration pause = SHORTEST_PAUSE;

    ScrubWatch(BrokerCalls calls, Console console, Optional<String> topic) {
        this.calls = calls;
        this.console = console;
        this.topic = topic;
    }

    /** The last answer of each broker. One that has stopped answering, or has restarted, is not done. */
    Map<Node, ScrubLogsResponse> scrub(List<Node> brokers) {
        Map<Node, ScrubLogsRequest> asking = DamageListing.each(brokers, new ScrubLogsRequest(topic.orElse(null), 0));
        while (true) {
            Map<Node, ScrubLogsRequest> next = new HashMap<>();
            calls.call(asking, 0).forEach((broker, answer) -> {
                if (answer.errorCode() == ErrorCode.NONE) {
                    progress.put(broker, answer);
                    if (!answer.isDone()) {
                        next.put(broker, new ScrubLogsRequest(null, answer.scrubId()));
                    }
                } else if (!progress.containsKey(broker)) {
                    throw new CommandException(
                            "Cannot scrub on broker %d: %s".formatted(broker.id(), answer.errorMessage()));
                }
            });
            if (next.isEmpty()) {
                return progress;
            }
            asking = next;
            long checked = progress.values().stream()
                    .mapToLong(ScrubLogsResponse::checkedBytes)
                    .sum();
            long total = progress.values().stream()
                    .mapToLong(ScrubLogsResponse::totalBytes)
                    .sum();
            waitWith("Checked %s of %s (%d%%)."
                    .formatted(new ByteSize(checked), new ByteSize(total), 100 * checked / Math.max(1, total)));
        }
    }

    /** What remains damaged once every repair has had an attempt. */
    DamageListing awaitRepairs(List<Node> brokers) {
        DamageListing damage = DamageListing.ofAll(brokers, topic, calls);
        while (damage.isMending()) {
            waitWith("Mending " + Words.count(damage.items().size(), "damaged range") + ".");
            damage = DamageListing.ofAll(brokers, topic, calls);
        }
        return damage;
    }

    private void waitWith(String line) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - beganNanos);
        if (console.isInteractive() || elapsed.compareTo(nextLine) >= 0) {
            console.progress(line);
            nextLine = elapsed.plus(BETWEEN_LOGGED_LINES);
        }
        LockSupport.parkNanos(pause.toNanos());
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        if (Thread.currentThread().isInterrupted()) {
            throw new CommandException("Interrupted. The scrub goes on.");
        }
    }
}
