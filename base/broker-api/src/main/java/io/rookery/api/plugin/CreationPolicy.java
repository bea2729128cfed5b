package io.rookery.api.plugin;

import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** The operator's say in each topic that a client creates, by a request or by its first use. */
public interface CreationPolicy {
    /**
     * A topic to which the broker has no objection.
     *
     * @param assignments each partition's replicas, if the client chose them. The two counts then mean nothing
     */
    record ProposedTopic(
            String name,
            int partitions,
            int replicationFactor,
            Map<Integer, List<Integer>> assignments,
            Map<String, String> overrides) {
        public static ProposedTopic of(
                CreateTopicsRequest.Topic asked, Map<String, String> overrides, BrokerSettings broker) {
            Map<Integer, List<Integer>> assignments = new TreeMap<>();
            asked.assignments()
                    .forEach(partition ->
                            assignments.put(partition.partitionIndex(), List.copyOf(partition.brokerIds())));
            ProposedTopic plain = withDefaults(asked.name(), broker);
            return new ProposedTopic(
                    asked.name(),
                    asked.numPartitions() > 0 ? asked.numPartitions() : plain.partitions(),
                    asked.replicationFactor() > 0 ? asked.replicationFactor() : plain.replicationFactor(),
                    assignments,
                    overrides);
        }

        public static ProposedTopic withDefaults(String name, BrokerSettings broker) {
            return new ProposedTopic(
                    name,
                    broker.get(ClusterSettings.DEFAULT_PARTITIONS),
                    broker.get(ClusterSettings.DEFAULT_REPLICATION_FACTOR),
                    Map.of(),
                    Map.of());
        }
    }

    /** A refusal is an {@link ApiException} in the stage. */
    CompletionStage<?> check(ProposedTopic topic);
}
