package io.rookery.broker.metadata;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Route;
import io.rookery.settings.ClusterSettings;
import java.util.List;

/** Tells clients the brokers and the leaders. */
public record MetadataModule(BrokerContext context, MissingTopics missingTopics) implements BrokerModule {
    @Override
    public List<Route> routes() {
        MetadataCache metadata = context.metadata();
        return List.of(
                new MetadataHandler(context.clusterId(), metadata, missingTopics)
                        .route(context.settings().get(ClusterSettings.AUTO_CREATE_TOPICS)),
                new DescribeTopicPartitionsHandler(
                                metadata, context.settings().get(ClusterSettings.MAX_DESCRIBED_PARTITIONS))
                        .route(),
                new DescribeClusterHandler(context.clusterId(), metadata).route());
    }
}
