package io.rookery.broker.takeover;

import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Finds the topics whose znodes lack an id or settings. */
record TopicReview(Registry registry) {
    CompletionStage<List<TakeoverFinding>> withoutIds() {
        return topicsWhere(topic -> new TopicStore(registry)
                        .readId(topic)
                        .thenApply(id -> id.filter(Uuid::isZero).isPresent()))
                .thenApply(
                        topics -> finding(
                                "topic ids",
                                topics,
                                "The znodes of %s have no topic id, as an old tool leaves them. A Rookery controller gives each the id that its logs on Rookery brokers carry. Kafka's would choose a new one, and the old logs would be set aside: first put the id from a log's partition.metadata into the znode."));
    }

    CompletionStage<List<TakeoverFinding>> withoutSettings() {
        return topicsWhere(topic -> new ConfigStore(registry)
                        .readStored(ConfigEntity.topic(topic))
                        .thenApply(Optional::isEmpty))
                .thenApply(
                        topics -> finding(
                                "topic settings",
                                topics,
                                "The settings of %s are missing from ZooKeeper. Kafka applies the default retention, and Rookery keeps every record. Set retention.ms, retention.bytes and cleanup.policy on them."));
    }

    private CompletionStage<List<String>> topicsWhere(Function<String, CompletionStage<Boolean>> test) {
        return new TopicStore(registry)
                .readNames(null)
                .thenCompose(topics -> Stages.all(topics.stream()
                        .map(topic -> test.apply(topic)
                                .exceptionally(unreadable -> false)
                                .thenApply(found -> found ? List.of(topic) : List.<String>of()))
                        .toList()))
                .thenApply(found -> found.stream().flatMap(List::stream).toList());
    }

    private static List<TakeoverFinding> finding(String subject, List<String> topics, String text) {
        return topics.isEmpty()
                ? List.of()
                : List.of(TakeoverFinding.ignored(subject, text.formatted(StartObstacles.some(topics))));
    }
}
