package io.rookery.broker.takeover;

import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.PartitionStateStore;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ReplicationSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads the progress of a takeover from ZooKeeper, which works whichever software the brokers run.
 *
 * @param settings one broker's, whose min.insync.replicas stands in for that of the Kafka brokers
 */
public record TakeoverProgressReader(BrokerSettings settings, Registry registry) {
    private static final String MINIMUM = ReplicationSettings.MIN_IN_SYNC_REPLICAS.name();
    private static final int KAFKA_DEFAULT_MINIMUM = 1;

    public CompletionStage<TakeoverProgress> read() {
        var cluster = new ClusterStore(registry);
        return registry.catchUp()
                .thenCompose(current -> new BrokerStore(registry).readLive(null))
                .thenCompose(live -> partitions(live)
                        .thenCompose(partitions -> cluster.readController()
                                .thenCombine(
                                        cluster.readFeatureSwitch(),
                                        (controller, features) -> TakeoverProgress.of(
                                                live, controller, partitions, features.enabled()))));
    }

    private CompletionStage<List<TakeoverProgress.Partition>> partitions(List<LiveBroker> live) {
        Set<Integer> registered = live.stream().map(LiveBroker::id).collect(Collectors.toSet());
        return defaultMinimums(live)
                .thenCompose(fallback -> new TopicStore(registry)
                        .readNames(null)
                        .thenCompose(topics -> Stages.all(topics.stream()
                                .map(topic -> partitions(topic, fallback, registered))
                                .toList()))
                        .thenApply(byTopic ->
                                byTopic.stream().flatMap(List::stream).toList()));
    }

    private CompletionStage<List<TakeoverProgress.Partition>> partitions(
            String topic, List<MinimumIsr> fallback, Set<Integer> registered) {
        return new TopicStore(registry).read(topic, null).thenCompose(layout -> {
            Map<Integer, ReplicaAssignment> assignments = layout.<Map<Integer, ReplicaAssignment>>map(
                            TopicLayout::partitions)
                    .orElse(Map.of());
            List<TopicPartition> ids = assignments.keySet().stream()
                    .map(index -> new TopicPartition(topic, index))
                    .toList();
            List<ReplicaAssignment> replicas = List.copyOf(assignments.values());
            return new PartitionStateStore(registry, BatchWriter.unfenced(registry))
                    .read(ids)
                    .thenCombine(
                            minimums(List.of(ConfigEntity.topic(topic))),
                            (states, own) -> IntStream.range(0, ids.size())
                                    .mapToObj(index -> partition(
                                            ids.get(index),
                                            replicas.get(index),
                                            states.get(index).map(PartitionStateStore.Stored::state),
                                            own.get(0).map(List::of).orElse(fallback),
                                            registered))
                                    .toList());
        });
    }

    private static TakeoverProgress.Partition partition(
            TopicPartition id,
            ReplicaAssignment assignment,
            Optional<PartitionState> state,
            List<MinimumIsr> minimums,
            Set<Integer> registered) {
        // The highest that any broker applies, since a stop changes who leads.
        int minimum = minimums.stream()
                .mapToInt(one -> one.forReplicas(assignment.replicas().size()))
                .max()
                .orElse(1);
        return new TakeoverProgress.Partition(
                id,
                assignment,
                state.map(PartitionState::leader).orElse(PartitionState.NO_LEADER),
                state.stream()
                        .flatMap(found -> found.isr().stream())
                        .filter(registered::contains)
                        .toList(),
                minimum);
    }

    /** What each broker applies to a topic that has no minimum of its own. */
    private CompletionStage<List<MinimumIsr>> defaultMinimums(List<LiveBroker> live) {
        return minimums(live.stream()
                        .map(broker -> ConfigEntity.broker(broker.id()))
                        .toList())
                .thenCombine(
                        minimums(List.of(ConfigEntity.CLUSTER_DEFAULT)),
                        (own, shared) -> IntStream.range(0, live.size())
                                .mapToObj(index -> own.get(index)
                                        .or(() -> shared.get(0))
                                        .orElseGet(() -> fromFile(live.get(index))))
                                .toList());
    }

    private MinimumIsr fromFile(LiveBroker broker) {
        return broker.info()
                .rookery()
                .map(info -> info.durability().minInSyncReplicas())
                .orElse(MinimumIsr.of(settings.minimumIsr().configured().orElse(KAFKA_DEFAULT_MINIMUM)));
    }

    private CompletionStage<List<Optional<MinimumIsr>>> minimums(List<ConfigEntity> entities) {
        return new ConfigStore(registry)
                .readSetting(MINIMUM, entities)
                .thenApply(values -> values.stream()
                        .map(value -> value.map(String::strip)
                                .filter(text -> text.matches("\\d{1,9}"))
                                .map(text -> MinimumIsr.of(Integer.parseInt(text))))
                        .toList());
    }
}
