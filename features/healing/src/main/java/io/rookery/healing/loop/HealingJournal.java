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
            List<Integer> origin,
            List<Integer> target,
            long throttle,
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

    /** The start of each reassignment that runs, with its present throttle. */
    public synchronized List<Entry> running() {
        return List.copyOf(running.values());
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
                .flatMap(held -> held.hold().partitions().stream())
                .distinct()
                .count();
    }

    synchronized void carriedOut(OwnReassignment own, String reason) {
        TopicPartition id = own.partition().id();
        ReplicaAssignment before = own.partition().assignment();
        var step = new Entry(
                clock.wallMillis(),
                own.owner(),
                id,
                before.isReassigning() ? "redirected" : "started",
                before.origin(),
                own.target(),
                own.throttle(),
                reason);
        if (own.isCancellation()) {
            running.remove(id);
            addSequel(step, "cancelled", before.target(), reason);
        } else if (before.isReassigning() && before.target().equals(own.target())) {
            addSequel(step, "throttle changed", own.target(), reason);
        } else {
            running.put(id, step);
            add(step);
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
                        new Entry(
                                start == null ? clock.wallMillis() : start.wallMillis(),
                                now.owner(),
                                partition.id(),
                                "started",
                                now.origin(),
                                now.target(),
                                now.throttle(),
                                start == null ? "an earlier controller started it" : start.reason()));
            } else if (start != null && !now.isReassigning() && now.replicas().equals(start.target())) {
                finished.merge(start.owner(), 1L, Long::sum);
                addSequel(start, "finished", start.target(), start.reason());
            } else if (start != null) {
                addSequel(start, "given up", start.target(), "somebody has reassigned the partition, or cancelled");
            }
        }
    }

    synchronized void hold(List<OwnedHold> next) {
        Set<String> told = holds.stream().map(held -> held.hold().reason()).collect(Collectors.toSet());
        next.stream().filter(held -> !told.contains(held.hold().reason())).forEach(HealingJournal::log);
        holds = List.copyOf(next);
    }

    synchronized void clear() {
        entries.clear();
        running.clear();
        holds = List.of();
    }

    // A hold that is about no partition leaves none at risk.
    private static void log(OwnedHold held) {
        HealingDecision.Hold hold = held.hold();
        if (hold.partitions().isEmpty()) {
            LOG.info("The controller holds back the {}: {}", held.owner().label(), hold.reason());
        } else {
            LOG.warn(
                    "The controller holds back the {} of {} partitions: {}",
                    held.owner().label(),
                    hold.partitions().size(),
                    hold.reason());
        }
    }

    private void addSequel(Entry start, String action, List<Integer> target, String reason) {
        add(new Entry(
                clock.wallMillis(),
                start.owner(),
                start.partition(),
                action,
                start.origin(),
                target,
                start.throttle(),
                reason));
    }

    private void add(Entry entry) {
        LOG.info(
                "The {} of {} from {} to {}: {}, as {}",
                entry.owner().label(),
                entry.partition(),
                entry.origin(),
                entry.target(),
                entry.action(),
                entry.reason());
        entries.add(entry);
        if (entries.size() > MOST_ENTRIES) {
            entries.remove();
        }
    }
}
