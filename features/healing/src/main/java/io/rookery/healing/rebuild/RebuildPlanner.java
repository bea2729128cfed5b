package io.rookery.healing.rebuild;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.loop.DiskFacts;
import io.rookery.healing.loop.HealingDecision;
import io.rookery.healing.loop.HealingSettings;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Makes one decision, from its arguments alone. Each rebuild is an ordinary reassignment, which drops the lost
 * replica only once a leader has every replica of the target in its ISR. So what needs care here is the dropping of a copy.
 */
final class RebuildPlanner {
    private final ClusterFacts cluster;
    private final DiskFacts disks;
    private final Set<TopicPartition> damagedLeaders;
    private final RebuildLimits limits;
    private final RebuildHosts hosts;
    private final Map<TopicPartition, HealingDecision.Action> actions = new LinkedHashMap<>();
    private final Map<String, Set<TopicPartition>> holds = new LinkedHashMap<>();

    RebuildPlanner(ClusterFacts cluster, DiskFacts disks, Set<TopicPartition> damagedLeaders, RebuildLimits limits) {
        this.damagedLeaders = damagedLeaders;
        this.cluster = cluster;
        this.disks = disks;
        this.limits = limits;
        this.hosts = new RebuildHosts(cluster, disks, limits.minFreePercent());
    }

    /**
     * @param lost for each partition, the replicas that have been offline for long enough
     * @param obstacle why nothing may be started
     */
    HealingDecision plan(Map<TopicPartition, List<Integer>> lost, Optional<String> obstacle, long lookAgainMillis) {
        List<PartitionFacts> running = cluster.partitions().stream()
                .filter(partition -> partition.isOwnedBy(ReassignmentOwner.REBUILD))
                .toList();
        running.forEach(this::dropUselessCopies);
        long free = limits.maxPartitions()
                - running.stream().filter(RebuildPlanner::takesSlot).count();
        List<PartitionFacts> waiting = cluster.partitions().stream()
                .filter(partition -> lost.containsKey(partition.id()) && !actions.containsKey(partition.id()))
                .sorted(byRisk())
                .toList();
        for (PartitionFacts partition : waiting) {
            List<Integer> replaced = partition.assignment().target().stream()
                    .filter(lost.getOrDefault(partition.id(), List.of())::contains)
                    .toList();
            if (replaced.isEmpty()) {
                continue;
            }
            Optional<String> reason = obstacleTo(partition).or(() -> obstacle);
            if (reason.isPresent()) {
                hold(partition, reason.get());
            } else if (takesSlot(partition)) {
                rebuild(partition, replaced);
            } else if (free > 0 && rebuild(partition, replaced)) {
                free--;
            }
        }
        return new HealingDecision(
                List.copyOf(actions.values()),
                holds.entrySet().stream()
                        .map(hold -> new HealingDecision.Hold(hold.getKey(), List.copyOf(hold.getValue())))
                        .toList(),
                lookAgainMillis);
    }

    // One that waits for a broker copies nothing, and must not keep the others waiting too.
    private static boolean takesSlot(PartitionFacts partition) {
        return partition.isOwnedBy(ReassignmentOwner.REBUILD)
                && !partition.copying().isEmpty();
    }

    /** The fewest complete copies first; then the internal topics, on which all others' users depend; then those that are safe soonest. */
    private Comparator<PartitionFacts> byRisk() {
        return Comparator.<PartitionFacts>comparingInt(
                        partition -> partition.isr().size())
                .thenComparing(
                        partition -> !InternalTopics.contains(partition.id().topic()))
                .thenComparingLong(partition ->
                        disks.bytes(partition.id(), partition.leader()).orElse(0L))
                .thenComparing(PartitionFacts::id);
    }

    private Optional<String> obstacleTo(PartitionFacts partition) {
        if (partition.isOwnedBy(ReassignmentOwner.REQUEST)
                && !partition.assignment().provisional()) {
            return Optional.of(
                    "Somebody's own reassignment waits for a lost replica. Give it another target, or cancel it: see 'rookery reassign status'.");
        }
        if (!partition.hasLeader()) {
            return Optional.of(
                    "There is no leader to copy from, and the lost replica may have the only copy of some records. Start its broker, or see 'rookery health'.");
        }
        if (damagedLeaders.contains(partition.id())) {
            return Optional.of(
                    "The leader's log is damaged, and the lost replica may have the only good copy of those records. Start its broker, or see 'rookery health'.");
        }
        return Optional.empty();
    }

    /** A copy that is complete stays: the replica that has come back has yet to catch up, and may have lost its disk. */
    private void dropUselessCopies(PartitionFacts partition) {
        ReplicaAssignment running = partition.assignment();
        List<Integer> target = new ArrayList<>(running.target());
        List<Integer> leaving = new ArrayList<>(running.removing());
        leaving.removeAll(running.retained());
        String reason = "";
        Predicate<Integer> isBack = broker -> !partition.offline().contains(broker) && !cluster.isDrained(broker);
        // Of several copies, a broker that is back takes the place of the one in its own rack.
        List<Optional<String>> racksBack =
                leaving.stream().filter(isBack).map(cluster::rackOf).toList();
        List<Integer> copies = running.adding().stream()
                .sorted(Comparator.comparing(copy -> !racksBack.contains(cluster.rackOf(copy))))
                .toList();
        for (int copy : copies) {
            if (partition.holders().contains(copy) || !target.contains(copy) || leaving.isEmpty()) {
                continue;
            }
            Optional<Integer> back = leaving.stream().filter(isBack).findFirst();
            if (back.isPresent() || isOnFullDisk(partition, copy)) {
                Integer restored = back.orElse(leaving.get(0));
                leaving.remove(restored);
                target.set(target.indexOf(copy), restored);
                reason = back.isPresent()
                        ? "the replica on broker %d is back".formatted(restored)
                        : "the disk of broker %d has filled up".formatted(copy);
            }
        }
        if (!reason.isEmpty()) {
            retarget(partition, target, reason);
        }
    }

    private boolean isOnFullDisk(PartitionFacts partition, int broker) {
        return disks.of(broker).stream()
                .anyMatch(directory -> directory.isFull() && directory.logs().containsKey(partition.id()));
    }

    /** Returns whether it found a broker for at least one. */
    private boolean rebuild(PartitionFacts partition, List<Integer> replaced) {
        List<Integer> target = new ArrayList<>(partition.assignment().target());
        List<String> reasons = new ArrayList<>();
        for (int broker : replaced) {
            hostFor(partition, target, replaced).ifPresent(host -> {
                target.set(target.indexOf(broker), host);
                reasons.add((cluster.brokers().containsKey(broker)
                                ? "a log directory of broker %d has failed"
                                : "broker %d is gone")
                        .formatted(broker));
            });
        }
        if (!reasons.isEmpty()) {
            retarget(partition, target, String.join(" and ", reasons));
        }
        return !reasons.isEmpty();
    }

    private Optional<Integer> hostFor(PartitionFacts partition, List<Integer> target, List<Integer> replaced) {
        List<Integer> candidates = hosts.inBestRacks(
                hosts.candidates(partition, target),
                target.stream().filter(broker -> !replaced.contains(broker)).toList());
        Optional<Long> bytes = disks.bytes(partition.id(), partition.leader());
        if (candidates.isEmpty()) {
            hold(
                    partition,
                    "Every running broker has a replica already. Add a broker, or bring the lost replica back.");
            return Optional.empty();
        }
        List<Integer> silent = Stream.concat(candidates.stream(), Stream.of(partition.leader()))
                .filter(broker -> !disks.brokers().containsKey(broker))
                .toList();
        Optional<Integer> host = bytes.flatMap(size -> hosts.take(partition, candidates, size));
        if (host.isEmpty() && (bytes.isEmpty() || !silent.isEmpty())) {
            hold(
                    partition,
                    "The brokers %s have not told the sizes of their logs and disks. See their logs."
                            .formatted(silent.isEmpty() ? List.of(partition.leader()) : silent));
        } else if (host.isEmpty()) {
            hold(
                    partition,
                    "The copy would leave less than %d%% of a disk free on the brokers %s. Make room there, add a broker, or lower %s."
                            .formatted(limits.minFreePercent(), candidates, HealingSettings.MIN_FREE_PERCENT.name()));
        }
        return host;
    }

    private void retarget(PartitionFacts partition, List<Integer> target, String reason) {
        boolean undone =
                Set.copyOf(target).equals(Set.copyOf(partition.assignment().origin()));
        actions.put(
                partition.id(),
                undone
                        ? HealingDecision.Action.cancel(partition, reason)
                        : new HealingDecision.Action(partition, List.copyOf(target), reason));
    }

    private void hold(PartitionFacts partition, String reason) {
        holds.computeIfAbsent(reason, any -> new LinkedHashSet<>()).add(partition.id());
    }
}
