package io.rookery.console.survey;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The log directories of the live brokers, with their logs.
 *
 * @param answers by broker
 * @param silent the brokers that did not answer
 */
public record LogSizes(SortedMap<Integer, DescribeLogDirsResponse> answers, List<Integer> silent) {
    private static final int VERSION = 4;

    /** Null stands for all partitions. */
    public static CompletionStage<LogSizes> of(
            @Nullable Collection<TopicPartition> partitions, ClusterQueries queries) {
        var request = new DescribeLogDirsRequest(
                partitions == null
                        ? null
                        : Grouping.byTopic(
                                partitions,
                                TopicPartition::topic,
                                (topic, ids) -> new DescribeLogDirsRequest.Topic(
                                        topic,
                                        ids.stream()
                                                .map(TopicPartition::partition)
                                                .toList())),
                true);
        List<Integer> brokers = queries.metadata().snapshot().brokers().keySet().stream()
                .sorted()
                .toList();
        return Stages.all(brokers.stream()
                        .map(broker -> queries.ask(broker, request, VERSION))
                        .toList())
                .thenApply(all -> {
                    SortedMap<Integer, DescribeLogDirsResponse> answers = new TreeMap<>();
                    for (int index = 0; index < brokers.size(); index++) {
                        int broker = brokers.get(index);
                        all.get(index).ifPresent(answer -> answers.put(broker, answer));
                    }
                    return new LogSizes(
                            answers,
                            brokers.stream()
                                    .filter(id -> !answers.containsKey(id))
                                    .toList());
                });
    }

    /** Whether a broker has refused the asker. */
    public boolean isDenied() {
        return answers.values().stream()
                .anyMatch(answer -> answer.errorCode() == ErrorCode.CLUSTER_AUTHORIZATION_FAILED);
    }

    /** Each partition's bytes on each broker, without copies between a broker's own directories. */
    public Map<TopicPartition, Map<Integer, Long>> byReplica() {
        Map<TopicPartition, Map<Integer, Long>> sizes = new HashMap<>();
        answers.forEach((broker, answer) -> {
            for (var directory : answer.results()) {
                for (var topic : directory.topics()) {
                    topic.partitions().stream()
                            .filter(log -> !log.isFutureKey())
                            .forEach(log -> sizes.computeIfAbsent(
                                            new TopicPartition(topic.name(), log.partitionIndex()),
                                            id -> new HashMap<>())
                                    .put(broker, log.partitionSize()));
                }
            }
        });
        return sizes;
    }

    /** The size of each partition's largest replica. */
    public Map<TopicPartition, Long> byPartition() {
        Map<TopicPartition, Long> sizes = new HashMap<>();
        byReplica().forEach((id, replicas) -> sizes.put(id, Collections.max(replicas.values())));
        return sizes;
    }
}
