package io.rookery.cli.client;

import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/** A log directory that is running out of room, and the replicas in it. Only Rookery's brokers tell of them. */
public record FullDisk(int broker, String directory, Set<TopicPartition> replicas) {
    public static List<FullDisk> on(Collection<Node> brokers, BrokerCalls calls) {
        return among(calls.describeLogDirs(brokers), calls);
    }

    /** Asks only the brokers that have a full disk to list their replicas. */
    public static List<FullDisk> among(Map<Node, DescribeLogDirsResponse> answers, BrokerCalls calls) {
        List<Node> affected = answers.entrySet().stream()
                .filter(answer ->
                        answer.getValue().results().stream().anyMatch(DescribeLogDirsResponse.Directory::isFull))
                .map(Map.Entry::getKey)
                .toList();
        if (affected.isEmpty()) {
            return List.of();
        }
        Map<Node, DescribeLogDirsResponse> listings =
                calls.describeLogDirs(affected, new DescribeLogDirsRequest(null, true));
        List<FullDisk> disks = new ArrayList<>();
        answers.forEach((broker, answer) -> listings.getOrDefault(broker, answer).results().stream()
                .filter(DescribeLogDirsResponse.Directory::isFull)
                .forEach(directory -> disks.add(new FullDisk(broker.id(), directory.logDir(), replicasIn(directory)))));
        return disks;
    }

    /** Sentences that name the disks and the cure. */
    public static String describe(List<FullDisk> disks) {
        return disks.stream()
                .map(disk -> "The disk of %s on broker %d is nearly full.".formatted(disk.directory, disk.broker))
                .collect(Collectors.joining(" ", "", " Free some space, or lower the topics' retention."));
    }

    public boolean holdsLeaderOf(DescribedPartition partition) {
        return partition.leader().filter(leader -> leader == broker).isPresent() && replicas.contains(partition.id());
    }

    public boolean holdsReplicaOf(String topic) {
        return replicas.stream().anyMatch(replica -> replica.topic().equals(topic));
    }

    private static Set<TopicPartition> replicasIn(DescribeLogDirsResponse.Directory directory) {
        return directory.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .filter(partition -> !partition.isFutureKey())
                        .map(partition -> new TopicPartition(topic.name(), partition.partitionIndex())))
                .collect(Collectors.toSet());
    }
}
