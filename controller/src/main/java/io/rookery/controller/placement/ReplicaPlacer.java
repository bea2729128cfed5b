package io.rookery.controller.placement;

import io.rookery.registry.cluster.BrokerInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Places one topic. In order of weight: a partition spans as many racks as it can; the topic's leaders and replicas
 * are even over the brokers; each leader's partitions fail over to different brokers; and what does not divide evenly
 * goes to the brokers with the least load. A broker without a rack counts as a rack of its own.
 */
public final class ReplicaPlacer {
    private final List<Host> hosts = new ArrayList<>();

    private ReplicaPlacer(List<BrokerInfo> brokers, BrokerLoad load, RandomGenerator random) {
        // Ties go to the earlier host, so a random order keeps independent callers from all favouring one.
        for (BrokerInfo broker : brokers) {
            hosts.add(random.nextInt(hosts.size() + 1), new Host(broker, load));
        }
    }

    /** The replicas of each partition, preferred leader first. The factor must not exceed the number of brokers. */
    public static List<List<Integer>> place(
            int partitions, int replicationFactor, List<BrokerInfo> brokers, BrokerLoad load, RandomGenerator random) {
        return extend(List.of(), partitions, replicationFactor, brokers, load, random);
    }

    /** Like {@link #place}, for more partitions of a topic: they even out what its existing ones have left uneven. */
    public static List<List<Integer>> extend(
            List<List<Integer>> existing,
            int partitions,
            int replicationFactor,
            List<BrokerInfo> brokers,
            BrokerLoad load,
            RandomGenerator random) {
        var placement = new ReplicaPlacer(brokers, load, random);
        placement.hosts.forEach(host -> existing.forEach(host::count));
        return placement.place(partitions, replicationFactor);
    }

    private List<List<Integer>> place(int partitionCount, int replicationFactor) {
        hosts.sort(
                Comparator.<Host>comparingInt(host -> host.otherLeaders).thenComparingInt(host -> host.otherReplicas));
        List<List<Host>> partitions = new ArrayList<>();
        for (int index = 0; index < partitionCount; index++) {
            Host leader = Collections.min(hosts, Comparator.comparingInt(host -> host.leaders));
            leader.leaders++;
            leader.replicas++;
            partitions.add(new ArrayList<>(List.of(leader)));
        }
        for (List<Host> partition : partitions) {
            while (partition.size() < replicationFactor) {
                addFollower(partition);
            }
        }
        // The last partitions had little choice, so each follower is chosen again with the whole topic in view.
        for (List<Host> partition : partitions) {
            for (int turn = 1; turn < replicationFactor; turn++) {
                dropFollower(partition);
                addFollower(partition);
            }
            putSuccessorSecond(partition);
        }
        return partitions.stream()
                .map(partition -> partition.stream().map(host -> host.id).toList())
                .toList();
    }

    private void addFollower(List<Host> partition) {
        Host leader = partition.get(0);
        Host follower = hosts.stream()
                .filter(host -> !partition.contains(host))
                .min(Comparator.<Host>comparingInt(host -> host.rackMatesIn(partition))
                        .thenComparingInt(host -> host.replicas)
                        .thenComparingInt(host -> leader.followers.getOrDefault(host.id, 0))
                        .thenComparingInt(host -> host.otherReplicas))
                .orElseThrow();
        partition.add(follower);
        follower.replicas++;
        leader.followers.merge(follower.id, 1, Integer::sum);
    }

    private static void dropFollower(List<Host> partition) {
        Host follower = partition.remove(1);
        follower.replicas--;
        partition.get(0).followers.merge(follower.id, -1, Integer::sum);
    }

    // The second replica takes over when the leader dies.
    private static void putSuccessorSecond(List<Host> partition) {
        Map<Integer, Integer> successors = partition.get(0).successors;
        List<Host> followers = partition.subList(1, partition.size());
        followers.sort(Comparator.comparingInt(host -> successors.getOrDefault(host.id, 0)));
        if (!followers.isEmpty()) {
            successors.merge(followers.get(0).id, 1, Integer::sum);
        }
    }

    /** A broker, with what it holds of other topics and what it has been given of this one. */
    private static final class Host {
        final int id;
        final Optional<String> rack;
        final int otherLeaders;
        final int otherReplicas;
        final Map<Integer, Integer> followers = new HashMap<>();
        final Map<Integer, Integer> successors = new HashMap<>();
        int leaders;
        int replicas;

        Host(BrokerInfo broker, BrokerLoad load) {
            id = broker.id();
            rack = broker.rack();
            otherLeaders = load.leaders(id);
            otherReplicas = load.replicas(id);
        }

        void count(List<Integer> partition) {
            int position = partition.indexOf(id);
            if (position >= 0) {
                replicas++;
            }
            if (position == 0) {
                leaders++;
                partition.stream().skip(1).forEach(follower -> followers.merge(follower, 1, Integer::sum));
                partition.stream()
                        .skip(1)
                        .findFirst()
                        .ifPresent(successor -> successors.merge(successor, 1, Integer::sum));
            }
        }

        int rackMatesIn(List<Host> partition) {
            return rack.isEmpty()
                    ? 0
                    : (int) partition.stream()
                            .filter(other -> other.rack.equals(rack))
                            .count();
        }
    }
}
