package io.rookery.healing.balance;

import io.rookery.healing.plan.DiskSpace;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLoadResponse;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What the brokers have said of their load at about one moment, by broker. */
public record LoadReports(Map<Integer, DescribeLoadResponse> brokers) {
    public static final LoadReports NONE = new LoadReports(Map.of());

    public Optional<DiskSpace> disk(int broker) {
        return Optional.ofNullable(brokers.get(broker))
                .flatMap(report -> DiskSpace.ofDirectories(report.directories().stream()
                        .map(directory -> new DiskSpace(
                                directory.totalBytes(),
                                directory.usableBytes() + directory.deletingBytes(),
                                directory.usableBytes()))
                        .toList()));
    }

    /** The size of each leader's log. */
    Map<TopicPartition, Long> sizes() {
        Map<TopicPartition, Long> sizes = new HashMap<>();
        brokers.values().stream()
                .flatMap(report -> report.topics().stream())
                .forEach(topic -> topic.partitions()
                        .forEach(led -> sizes.merge(
                                new TopicPartition(topic.name(), led.partitionIndex()), led.size(), Math::max)));
        return sizes;
    }

    /**
     * Leaves out a topic's partitions on a broker whose leaderships of that topic have changed in between: its counters
     * then include what it has copied as a follower, or sent for another partition.
     */
    public Map<TopicPartition, Traffic> trafficSince(LoadReports earlier) {
        Map<TopicPartition, Traffic> traffic = new HashMap<>();
        brokers.forEach((broker, now) -> {
            DescribeLoadResponse before = earlier.brokers.get(broker);
            if (before == null || now.monotonicMs() <= before.monotonicMs()) {
                return;
            }
            double seconds = (now.monotonicMs() - before.monotonicMs()) / 1000.0;
            Map<String, DescribeLoadResponse.Topic> topics = before.topics().stream()
                    .collect(Collectors.toMap(DescribeLoadResponse.Topic::name, topic -> topic));
            for (var topic : now.topics()) {
                var old = topics.get(topic.name());
                if (old != null && haveSameLeaderships(old, topic)) {
                    measure(old, topic, seconds, traffic);
                }
            }
        });
        return traffic;
    }

    /** Consumers mostly read what is new, so a topic's bytes out are shared as its bytes in are, or else by size. */
    private static void measure(
            DescribeLoadResponse.Topic before,
            DescribeLoadResponse.Topic now,
            double seconds,
            Map<TopicPartition, Traffic> traffic) {
        List<DescribeLoadResponse.Partition> partitions = now.partitions();
        // A counter falls if the topic was created again, or if it stands for a log's size, as for a Kafka broker.
        long[] in = IntStream.range(0, partitions.size())
                .mapToLong(index -> Math.max(
                        0,
                        partitions.get(index).bytesIn()
                                - before.partitions().get(index).bytesIn()))
                .toArray();
        boolean isWritten = Arrays.stream(in).anyMatch(bytes -> bytes > 0);
        long[] shares = isWritten
                ? in
                : partitions.stream()
                        .mapToLong(DescribeLoadResponse.Partition::size)
                        .toArray();
        double outPerShare = (double) Math.max(0, now.bytesOut() - before.bytesOut())
                / Math.max(1, Arrays.stream(shares).sum());
        for (int index = 0; index < in.length; index++) {
            traffic.put(
                    new TopicPartition(now.name(), partitions.get(index).partitionIndex()),
                    new Traffic(Math.round(in[index] / seconds), Math.round(outPerShare * shares[index] / seconds)));
        }
    }

    // Brokers list a topic's partitions in order.
    private static boolean haveSameLeaderships(DescribeLoadResponse.Topic before, DescribeLoadResponse.Topic now) {
        return before.partitions().size() == now.partitions().size()
                && IntStream.range(0, now.partitions().size()).allMatch(index -> {
                    var old = before.partitions().get(index);
                    var led = now.partitions().get(index);
                    return old.partitionIndex() == led.partitionIndex() && old.leaderEpoch() == led.leaderEpoch();
                });
    }
}
