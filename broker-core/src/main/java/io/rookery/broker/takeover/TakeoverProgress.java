package io.rookery.broker.takeover;

import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.RookeryInfo;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/** Which broker runs what, and what may be done next. */
public record TakeoverProgress(List<Member> members, boolean finished, List<TopicPartition> catchingUp) {
    /** What a broker runs, as far as its registration tells. */
    public enum Software {
        KAFKA,
        ROOKERY,
        DOWN
    }

    /**
     * A broker that is registered or holds replicas.
     *
     * @param neededBy the partitions that would be below their minimum ISR without it
     */
    public record Member(
            int id,
            Software software,
            Optional<String> version,
            boolean controller,
            int replicas,
            int leaders,
            List<TopicPartition> neededBy) {
        public boolean isSafeToStop() {
            return software != Software.DOWN && neededBy.isEmpty();
        }
    }

    /** A partition, with only those of its ISR that are registered. */
    record Partition(
            TopicPartition id, ReplicaAssignment assignment, int leader, List<Integer> inSync, int minimumInSync) {
        boolean needs(int broker) {
            return inSync.contains(broker) && !MinimumIsr.isMetWithout(broker, inSync, minimumInSync);
        }

        boolean isCatchingUp() {
            return !inSync.containsAll(assignment.origin());
        }
    }

    static TakeoverProgress of(
            List<LiveBroker> live, OptionalInt controller, List<Partition> partitions, boolean finished) {
        Map<Integer, Optional<LiveBroker>> brokers = new TreeMap<>();
        partitions.forEach(
                partition -> partition.assignment().replicas().forEach(id -> brokers.put(id, Optional.empty())));
        live.forEach(broker -> brokers.put(broker.id(), Optional.of(broker)));
        return new TakeoverProgress(
                brokers.entrySet().stream()
                        .map(entry -> member(entry.getKey(), entry.getValue(), controller, partitions))
                        .toList(),
                finished,
                partitions.stream()
                        .filter(Partition::isCatchingUp)
                        .map(Partition::id)
                        .toList());
    }

    public List<Integer> running(Software software) {
        return members.stream()
                .filter(member -> member.software() == software)
                .map(Member::id)
                .toList();
    }

    /** The Kafka broker to swap now. The controller goes last, so that it moves only once. */
    public Optional<Integer> next() {
        return members.stream()
                .filter(member -> catchingUp.isEmpty() && member.software() == Software.KAFKA && member.isSafeToStop())
                .min(Comparator.comparing(Member::controller))
                .map(Member::id);
    }

    /** A broker that is down may come back as Kafka. */
    public boolean canFinish() {
        return !members.isEmpty() && running(Software.ROOKERY).size() == members.size();
    }

    private static Member member(int id, Optional<LiveBroker> live, OptionalInt controller, List<Partition> all) {
        List<Partition> held = all.stream()
                .filter(partition -> partition.assignment().replicas().contains(id))
                .toList();
        return new Member(
                id,
                live.map(broker -> broker.isKafka() ? Software.KAFKA : Software.ROOKERY)
                        .orElse(Software.DOWN),
                live.flatMap(broker -> broker.info().rookery()).map(RookeryInfo::version),
                controller.equals(OptionalInt.of(id)),
                held.size(),
                (int) held.stream()
                        .filter(partition -> partition.leader() == id)
                        .count(),
                held.stream()
                        .filter(partition -> partition.needs(id))
                        .map(Partition::id)
                        .toList());
    }
}
