package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.fromClient;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ElectionCalls;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.errors.RetriableException;

/** Carries reassignments out: throttles them, starts them, waits, hands leadership over and tidies up. */
final class ReassignmentRunner {
    /** A topic's throttled replicas must fit in one setting's value, of 32,767 characters. */
    private static final int MOST_THROTTLED_REPLICAS = 1500;

    private final AdminConnection connection;
    private final Console console;
    private final ThrottleSettings throttles;
    private boolean takesOver;

    ReassignmentRunner(AdminConnection connection, Console console) {
        this.connection = connection;
        this.console = console;
        this.throttles = new ThrottleSettings(connection, console);
    }

    /** For partitions that the user has named: the controller may no longer undo a reassignment of its own with the same target. */
    ReassignmentRunner takingOver() {
        takesOver = true;
        return this;
    }

    /** Splits reassignments so that no round throttles too many replicas of a topic. */
    static List<List<PlannedReassignment>> rounds(List<PlannedReassignment> reassignments) {
        Map<String, Integer> replicas = new HashMap<>();
        SortedMap<Integer, List<PlannedReassignment>> rounds = new TreeMap<>();
        for (PlannedReassignment reassignment : reassignments) {
            int entries = reassignment.added().isEmpty()
                    ? 0
                    : Math.max(reassignment.from().size(), reassignment.added().size());
            int round =
                    replicas.merge(reassignment.partition().topic(), entries, Integer::sum) / MOST_THROTTLED_REPLICAS;
            rounds.computeIfAbsent(round, key -> new ArrayList<>()).add(reassignment);
        }
        return List.copyOf(rounds.values());
    }

    void start(List<PlannedReassignment> reassignments, Optional<ByteSize> rate) {
        start(reassignments, rate, needsSettings(reassignments, rate));
    }

    /** Starts the reassignments that do not run yet, and returns once all have ended. */
    void complete(List<PlannedReassignment> reassignments, Optional<ByteSize> rate) {
        var progress = new ReassignmentProgress(reassignments);
        var watch = new ReassignmentWatch(connection, console, progress);
        boolean withSettings = needsSettings(reassignments, rate);
        for (List<PlannedReassignment> round : withSettings ? rounds(reassignments) : List.of(reassignments)) {
            start(round, rate, withSettings);
            progress.begin(round);
            watch.untilEnded();
            throttles.release();
            requireNoneAbandoned(progress);
        }
    }

    private boolean needsSettings(List<PlannedReassignment> reassignments, Optional<ByteSize> rate) {
        if (rate.isEmpty() || reassignments.isEmpty() || new ControllerCalls(connection).ownsThrottles()) {
            return false;
        }
        console.note(
                "This cluster has brokers of Kafka or of an earlier Rookery, so --throttle uses Kafka's throttle settings. They stay behind unless this command waits to the end: 'rookery config unset' or 'kafka-reassign-partitions.sh --verify' then removes them.");
        return true;
    }

    private void start(List<PlannedReassignment> reassignments, Optional<ByteSize> rate, boolean withSettings) {
        var calls = new ReassignmentCalls(connection);
        if (rate.isPresent() && !withSettings) {
            calls.startThrottled(calls.toRequest(reassignments, true), rate.get());
            return;
        }
        try {
            rate.ifPresent(limit -> throttles.set(reassignments, limit));
            calls.start(calls.toRequest(reassignments, takesOver));
        } catch (CommandException e) {
            if (!(e.getCause() instanceof RetriableException)) {
                throttles.release();
            }
            throw e;
        }
    }

    /** Only waits, so it cannot revive a reassignment that somebody cancels meanwhile. */
    void follow(List<PlannedReassignment> reassignments) {
        var progress = new ReassignmentProgress(reassignments);
        progress.begin(reassignments);
        new ReassignmentWatch(connection, console, progress).untilEnded();
        requireNoneAbandoned(progress);
    }

    /** A leader that is still a replica keeps leading after a reassignment, even if another is preferred now. */
    void preferLeaders(Predicate<TopicPartition> wanted) {
        var misled = connection.allPartitions().stream()
                .filter(partition -> wanted.test(fromClient(partition.id())) && !partition.isLedByPreferred())
                .map(DescribedPartition::id)
                .collect(Collectors.toSet());
        var refused = new ElectionCalls(connection)
                .hold(ElectionType.PREFERRED, misled)
                .refused()
                .keySet();
        if (!refused.isEmpty()) {
            console.note(
                    "The preferred leader cannot take over %s yet. Once it is in sync, run 'rookery leaders elect'."
                            .formatted(Words.some(refused)));
        }
    }

    void preferLeadersOf(List<PlannedReassignment> reassignments) {
        preferLeaders(reassignments.stream().map(PlannedReassignment::partition).collect(Collectors.toSet())::contains);
    }

    private static void requireNoneAbandoned(ReassignmentProgress progress) {
        if (!progress.abandoned().isEmpty()) {
            throw new CommandException(
                    "Somebody else has cancelled or redirected the reassignment of %s, so this command stops."
                            .formatted(Words.some(progress.abandoned().stream()
                                    .map(PlannedReassignment::partition)
                                    .toList())));
        }
    }
}
