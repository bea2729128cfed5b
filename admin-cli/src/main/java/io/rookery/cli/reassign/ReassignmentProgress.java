package io.rookery.cli.reassign;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Words;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Follows reassignments from sample to sample: how far they are, how long they will take, and what holds them up. */
final class ReassignmentProgress {
    /** Longer than the pauses of a throttled copy, and than a broker's metadata may lag behind the controller. */
    static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final Duration RATE_WINDOW = Duration.ofSeconds(30);

    private record ByteCounts(Duration at, long bytesCopied, long bytesLeft) {}

    private final int count;

    private final Set<PlannedReassignment> active = new LinkedHashSet<>();
    private final Map<PlannedReassignment, Duration> unlistedSince = new HashMap<>();
    private final List<PlannedReassignment> abandoned = new ArrayList<>();
    private final Deque<ByteCounts> history = new ArrayDeque<>();
    private int done;
    private long bytesDone;
    private long bytesNotBegun;
    private ByteCounts best = new ByteCounts(Duration.ZERO, 0, Long.MAX_VALUE);

    ReassignmentProgress(List<PlannedReassignment> reassignments) {
        count = reassignments.size();
        bytesNotBegun = reassignments.stream()
                .mapToLong(PlannedReassignment::bytesToCopy)
                .sum();
    }

    void begin(List<PlannedReassignment> round) {
        active.addAll(round);
        bytesNotBegun -=
                round.stream().mapToLong(PlannedReassignment::bytesToCopy).sum();
    }

    Set<PlannedReassignment> active() {
        return Collections.unmodifiableSet(active);
    }

    /** The reassignments that somebody else has cancelled or redirected. */
    List<PlannedReassignment> abandoned() {
        return List.copyOf(abandoned);
    }

    void update(ProgressSample sample, Duration now) {
        boolean someEnded = active.removeIf(reassignment -> hasEnded(reassignment, sample, now));
        var reading = new ByteCounts(
                now,
                bytesDone + active.stream().mapToLong(sample::bytesCopied).sum(),
                bytesNotBegun + active.stream().mapToLong(sample::bytesLeft).sum());
        if (someEnded || reading.bytesLeft() < best.bytesLeft()) {
            best = reading;
        }
        history.removeIf(old -> old.at().plus(RATE_WINDOW).compareTo(now) < 0);
        history.add(reading);
    }

    /** Needs an update first. */
    String summary() {
        ByteCounts first = history.getFirst();
        ByteCounts last = history.getLast();
        long total = last.bytesCopied() + last.bytesLeft();
        String state = "%d of %s done, %s of %s copied"
                .formatted(
                        done,
                        Words.count(count, "reassignment"),
                        new ByteSize(last.bytesCopied()),
                        new ByteSize(total));
        long millis = last.at().minus(first.at()).toMillis();
        // The rate at which the gap closes, as partitions grow while they are copied.
        long rate = millis == 0 ? 0 : (first.bytesLeft() - last.bytesLeft()) * 1000 / millis;
        return rate <= 0
                ? state
                : "%s, %s/s, %s left".formatted(state, new ByteSize(rate), Words.clock(last.bytesLeft() / rate));
    }

    /** Sentences that stay the same for as long as their cause does. */
    List<String> obstacles(ProgressSample sample, Duration now) {
        Map<String, List<TopicPartition>> blocked = new TreeMap<>();
        for (PlannedReassignment reassignment : active) {
            sample.obstacle(reassignment)
                    .ifPresent(cause -> blocked.computeIfAbsent(cause, key -> new ArrayList<>())
                            .add(reassignment.partition()));
        }
        List<String> sentences = new ArrayList<>();
        blocked.forEach((cause, partitions) -> sentences.add("Waiting for " + Words.some(partitions) + ": " + cause));
        if (sentences.isEmpty() && !active.isEmpty() && now.minus(best.at()).compareTo(PATIENCE) >= 0) {
            sentences.add(stall(sample));
        }
        return sentences;
    }

    private String stall(ProgressSample sample) {
        String brokers = Words.some(active.stream()
                .flatMap(reassignment -> sample.awaited(reassignment).stream())
                .distinct()
                .sorted()
                .toList());
        if (brokers.isEmpty()) {
            return "Stalled: all is copied, but the controller does not end the reassignments. See 'rookery health' and the controller's log.";
        }
        return history.getLast().bytesCopied() > best.bytesCopied()
                ? "Stalled: producers write faster than these brokers copy: %s. Run this again with a higher --throttle, or slow the producers."
                        .formatted(brokers)
                : "Stalled: these brokers copy nothing: %s. A low throttle makes long pauses; otherwise see their logs and their free space."
                        .formatted(brokers);
    }

    private boolean hasEnded(PlannedReassignment reassignment, ProgressSample sample, Duration now) {
        if (sample.isDone(reassignment)) {
            done++;
            bytesDone += Math.max(reassignment.bytesToCopy(), sample.bytesCopied(reassignment));
            return true;
        }
        if (sample.reassigning().contains(reassignment.partition())) {
            unlistedSince.remove(reassignment);
            return false;
        }
        if (now.minus(unlistedSince.computeIfAbsent(reassignment, key -> now)).compareTo(PATIENCE) < 0) {
            return false;
        }
        abandoned.add(reassignment);
        return true;
    }
}
