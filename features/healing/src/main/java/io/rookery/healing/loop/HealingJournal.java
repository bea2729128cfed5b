package io.rookery.healing.loop;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.OwnReassignment;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the loop has lately done and held back, for the operator. It lasts as long as this broker is the controller. Any thread may use it. */
public final class HealingJournal {
    private static final Logger LOG = LoggerFactory.getLogger(HealingJournal.class);
    private static final int MOST_ENTRIES = 100;

    /** One step. The action is a few words, such as "started". */
    public record Entry(
            long wallMillis,
            ReassignmentOwner owner,
            TopicPartition partition,
            String action,
            List<Integer> target,
            String reason) {}

    /** A hold, and whose it is. */
    public record OwnedHold(ReassignmentOwner owner, HealingDecision.Hold hold) {}

    private final Clock clock;
    private final Deque<Entry> entries = new ArrayDeque<>();
    private final Map<TopicPartition, Entry> running = new LinkedHashMap<>();
    private final Map<ReassignmentOwner, Long> finished = new EnumMap<>(ReassignmentOwner.class);
    private List<OwnedHold> holds = List.of();

    HealingJournal(Clock clock) {
        this.clock = clock;
    }

    /** The oldest first. */
    public synchronized List<Entry> entries() {
        return List.copyOf(entries);
    }

    public synchronized List<OwnedHold> holds() {
        return holds;
    }

    /** Why a running reassignment was started. */
    public synchronized Optional<String> reasonFor(TopicPartition partition) {
        return Optional.ofNullable(running.get(partition)).map(Entry::reason);
    }

    public synchronized long running(ReassignmentOwner owner) {
        return running.values().stream().filter(entry -> entry.owner() == owner).count();
    }

    /** Since the broker started. */
    public synchronized long finished(ReassignmentOwner owner) {
        return finished.getOrDefault(owner, 0L);
    }

    public synchronized long heldBack(ReassignmentOwner owner) {
        return holds.stream()
                .filter(held -> held.owner() == owner)
                .mapToLong(held -> held.hold().partitions().size())
                .sum();
    }

    synchronized void carriedOut(OwnReassignment own, String reason) {
        TopicPartition id = own.partition().id();
        ReplicaAssignment before = own.partition().assignment();
        if (own.isCancellation()) {
            running.remove(id);
            add(own.owner(), id, "cancelled", own.target(), reason);
        } else if (before.isReassigning() && before.target().equals(own.target())) {
            add(
                    own.owner(),
                    id,
                    own.throttle() == ReplicaAssignment.NO_THROTTLE
                            ? "throttle lifted"
                            : "throttled to " + own.throttle() + " B/s",
                    own.target(),
                    reason);
        } else {
            running.put(
                    id, add(own.owner(), id, before.isReassigning() ? "redirected" : "started", own.target(), reason));
        }
    }

    /** Notes the reassignments that have ended, and those that an earlier controller started. */
    synchronized void follow(ClusterFacts cluster) {
        Map<TopicPartition, Entry> before = new HashMap<>(running);
        running.clear();
        for (PartitionFacts partition : cluster.partitions()) {
            Entry start = before.get(partition.id());
            ReplicaAssignment now = partition.assignment();
            if (now.owner() != ReassignmentOwner.REQUEST) {
                running.put(
                        partition.id(),
                        start != null
                                ? start
                                : new Entry(
                                        clock.wallMillis(),
                                        now.owner(),
                                        partition.id(),
                                        "started",
                                        now.target(),
                                        "an earlier controller started it"));
            } else if (start != null && !now.isReassigning() && now.replicas().equals(start.target())) {
                finished.merge(start.owner(), 1L, Long::sum);
                add(start.owner(), partition.id(), "finished", now.replicas(), start.reason());
            } else if (start != null) {
                add(
                        start.owner(),
                        partition.id(),
                        "given up",
                        now.target(),
                        "somebody has reassigned the partition, or cancelled");
            }
        }
    }

    synchronized void hold(List<OwnedHold> next) {
        Set<String> told = holds.stream().map(held -> held.hold().reason()).collect(Collectors.toSet());
        next.stream()
                .filter(held -> !told.contains(held.hold().reason()))
                .forEach(held -> LOG.warn(
                        "The controller holds back the {} of {} partitions: {}",
                        held.owner().label(),
                        held.hold().partitions().size(),
                        held.hold().reason()));
        holds = List.copyOf(next);
    }

    synchronized void clear() {
        entries.clear();
        running.clear();
        holds = List.of();
    }

    private Entry add(
            ReassignmentOwner owner, TopicPartition partition, String action, List<Integer> target, String reason) {
        LOG.info("The {} of {} on the brokers {}: {}, as {}", owner.label(), partition, target, action, reason);
        var entry = new Entry(clock.wallMillis(), owner, partition, action, target, reason);
        entries.add(entry);
        if (entries.size() > MOST_ENTRIES) {
            entries.remove();
        }
        return entry;
    }
}
