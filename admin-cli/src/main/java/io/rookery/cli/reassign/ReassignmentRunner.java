package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ElectionCalls;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.cli.plan.PlannedReassignment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Carries moves out: throttles them, starts them, waits, hands leadership over and tidies up. */
final class ReassignmentRunner {
    /** A topic's throttled replicas must fit in one setting's value, of 32,767 characters. */
    private static final int MOST_THROTTLED_REPLICAS = 1500;

    private final AdminConnection connection;
    private final Console console;
    private final Throttles throttles;

    ReassignmentRunner(AdminConnection connection, Console console) {
        this.connection = connection;
        this.console = console;
        this.throttles = new Throttles(connection, console);
    }

    /** Splits moves so that no round throttles too many replicas of a topic. */
    static List<List<PlannedReassignment>> rounds(List<PlannedReassignment> moves) {
        Map<String, Integer> replicas = new HashMap<>();
        SortedMap<Integer, List<PlannedReassignment>> rounds = new TreeMap<>();
        for (PlannedReassignment move : moves) {
            int entries = move.added().isEmpty()
                    ? 0
                    : Math.max(move.from().size(), move.added().size());
            int round = replicas.merge(move.partition().topic(), entries, Integer::sum) / MOST_THROTTLED_REPLICAS;
            rounds.computeIfAbsent(round, key -> new ArrayList<>()).add(move);
        }
        return List.copyOf(rounds.values());
    }

    void start(List<PlannedReassignment> moves, Optional<ByteSize> rate) {
        try {
            rate.ifPresent(limit -> throttles.set(moves, limit));
            new ReassignmentCalls(connection).start(moves);
        } catch (CommandException e) {
            if (rate.isPresent() && !(e.getCause() instanceof RetriableException)) {
                throttles.release();
            }
            throw e;
        }
    }

    /** Starts the moves that do not run yet, and returns once all have ended. */
    void complete(List<PlannedReassignment> moves, Optional<ByteSize> rate) {
        var progress = new ReassignmentProgress(moves);
        var watch = new ReassignmentWatch(connection, console, progress);
        for (List<PlannedReassignment> round : rate.isPresent() && !moves.isEmpty() ? rounds(moves) : List.of(moves)) {
            start(round, rate);
            progress.begin(round);
            watch.untilEnded();
            throttles.release();
            requireNoneAbandoned(progress);
        }
    }

    /** Only waits, so it cannot revive a move that somebody cancels meanwhile. */
    void follow(List<PlannedReassignment> moves) {
        var progress = new ReassignmentProgress(moves);
        progress.begin(moves);
        new ReassignmentWatch(connection, console, progress).untilEnded();
        throttles.release();
        requireNoneAbandoned(progress);
    }

    /** A leader that is still a replica keeps leading after a move, even if another is preferred now. */
    void preferLeaders(Predicate<TopicPartition> wanted) {
        Set<TopicPartition> misled = connection.allPartitions().stream()
                .filter(partition -> wanted.test(partition.id()) && !partition.isLedByPreferred())
                .map(DescribedPartition::id)
                .collect(Collectors.toSet());
        Set<TopicPartition> refused = new ElectionCalls(connection)
                .hold(ElectionType.PREFERRED, misled)
                .refused()
                .keySet();
        if (!refused.isEmpty()) {
            console.note(
                    "The preferred leader cannot take over %s yet. Once it is in sync, run 'rookery leaders elect'."
                            .formatted(Words.some(refused)));
        }
    }

    void preferLeadersOf(List<PlannedReassignment> moves) {
        preferLeaders(moves.stream().map(PlannedReassignment::partition).collect(Collectors.toSet())::contains);
    }

    private static void requireNoneAbandoned(ReassignmentProgress progress) {
        if (!progress.abandoned().isEmpty()) {
            throw new CommandException(
                    "Somebody else has cancelled or redirected the move of %s, so this command stops."
                            .formatted(Words.some(progress.abandoned().stream()
                                    .map(PlannedReassignment::partition)
                                    .toList())));
        }
    }
}
