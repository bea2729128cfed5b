package io.rookery.queues.offsets;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsRequest;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.Partition;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** Asks partitions' leaders about a group, once. A partition whose leader gives no answer is left out of the result. */
record ShareLeaderQueries(BrokerContext context) {
    // Less than a scrape waits for the coordinator, so that one silent leader hides only its own partitions.
    private static final int DESCRIBE_MILLIS = 1500;
    // The first start also creates the store's topic.
    private static final int START_MILLIS = 5000;

    int leaderOf(TopicIdPartition id) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        return Optional.ofNullable(cluster.topicNames().get(id.topicId()))
                .flatMap(name -> cluster.partition(new TopicPartition(name, id.index())))
                .map(partition -> partition.term().leader())
                .orElse(LeaderAndEpoch.NO_LEADER);
    }

    CompletionStage<Map<TopicIdPartition, Partition>> describe(
            String groupId, Collection<TopicIdPartition> partitions) {
        Map<Integer, List<TopicIdPartition>> byLeader = new TreeMap<>();
        partitions.forEach(id -> byLeader.computeIfAbsent(leaderOf(id), leader -> new ArrayList<>())
                .add(id));
        return Stages.all(byLeader.entrySet().stream()
                        .map(led -> ask(led.getKey(), request(groupId, false, led.getValue()), DESCRIBE_MILLIS))
                        .toList())
                .thenApply(answers -> {
                    Map<TopicIdPartition, Partition> all = new HashMap<>();
                    answers.forEach(all::putAll);
                    return all;
                });
    }

    CompletionStage<Map<TopicIdPartition, Partition>> start(
            int leader, String groupId, Collection<TopicIdPartition> partitions) {
        return ask(leader, request(groupId, true, partitions), START_MILLIS);
    }

    private CompletionStage<Map<TopicIdPartition, Partition>> ask(
            int leader, DescribeSharePartitionsRequest request, int timeoutMillis) {
        return context.metadata()
                .snapshot()
                .address(leader, context.settings().interBrokerListener())
                .map(address ->
                        context.otherBrokers().askOnce(address, "rookery-share-offsets", timeoutMillis, request, 0))
                .orElseGet(() -> completedFuture(Optional.empty()))
                .thenApply(
                        answer -> answer.map(ShareLeaderQueries::partitionsIn).orElse(Map.of()));
    }

    private static DescribeSharePartitionsRequest request(
            String groupId, boolean start, Collection<TopicIdPartition> partitions) {
        Map<Uuid, DescribeSharePartitionsRequest.Topic> topics = new LinkedHashMap<>();
        partitions.forEach(id -> topics.computeIfAbsent(
                        id.topicId(), topic -> new DescribeSharePartitionsRequest.Topic(topic, new ArrayList<>()))
                .partitions()
                .add(id.index()));
        return new DescribeSharePartitionsRequest(groupId, start, List.copyOf(topics.values()));
    }

    private static Map<TopicIdPartition, Partition> partitionsIn(DescribeSharePartitionsResponse response) {
        Map<TopicIdPartition, Partition> partitions = new HashMap<>();
        response.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> partitions.put(
                                new TopicIdPartition(topic.topicId(), partition.partitionIndex()), partition)));
        return partitions;
    }
}
