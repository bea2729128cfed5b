package io.rookery.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** The time from the election of a coordinator partition with a million offsets until its new leader serves them. */
record CoordinatorLoadWorkload() implements Workload {
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);
    private static final int OFFSETS_PARTITIONS = 50;
    private static final int GROUPS = 5000;
    private static final int OFFSETS_PER_GROUP = 200;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        Map<TopicPartition, OffsetAndMetadata> offsets =
                cluster.create("load", OFFSETS_PER_GROUP, List.of(1), Map.of()).stream()
                        .collect(Collectors.toMap(partition -> partition, partition -> new OffsetAndMetadata(7)));
        List<String> groups = IntStream.iterate(0, number -> number + 1)
                .mapToObj(number -> "load-" + number)
                .filter(group -> group.hashCode() % OFFSETS_PARTITIONS == 0)
                .limit(GROUPS)
                .toList();
        for (String group : groups) {
            cluster.admin().alterConsumerGroupOffsets(group, offsets).all().get();
        }
        return Map.of("coordinator_load_s", Timing.median(3, () -> {
            List<Integer> replicas = new ArrayList<>(
                    describe(cluster).replicas().stream().map(Node::id).toList());
            Collections.rotate(replicas, -1);
            cluster.reassign(List.of(OFFSETS), replicas);
            Timing.waitUntil(
                    "the order is known",
                    () -> describe(cluster).replicas().get(0).id() == replicas.get(0));
            long began = System.nanoTime();
            cluster.admin()
                    .electLeaders(ElectionType.PREFERRED, Set.of(OFFSETS))
                    .all()
                    .get();
            Timing.waitUntil(
                    "the leader has moved", () -> describe(cluster).leader().id() == replicas.get(0));
            int served = cluster.admin()
                    .listConsumerGroupOffsets(groups.get(GROUPS - 1))
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .size();
            if (served != OFFSETS_PER_GROUP) {
                throw new IllegalStateException("The new coordinator has " + served + " of the last group's offsets");
            }
            return Timing.secondsSince(began);
        }));
    }

    private static TopicPartitionInfo describe(ClusterUnderTest cluster) throws Exception {
        return cluster.describe(OFFSETS.topic()).get(OFFSETS.partition());
    }
}
