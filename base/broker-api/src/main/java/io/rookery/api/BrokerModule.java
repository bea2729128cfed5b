package io.rookery.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.config.TopicRule;
import io.rookery.api.coordinator.CoordinatorType;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.settings.FeatureSettings;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * A part of a broker that brings its own routes and metrics. It is made from a {@link BrokerContext} once the logs are
 * loaded. Its settings are checked earlier than that, so it declares them as {@link FeatureSettings}.
 */
public interface BrokerModule {
    default List<Route> routes() {
        return List.of();
    }

    /** What FindCoordinator can find. */
    default List<CoordinatorType> coordinatorTypes() {
        return List.of();
    }

    /** What DescribeConfigs and the two AlterConfigs can name. */
    default List<ConfigResourceType> configResourceTypes() {
        return List.of();
    }

    /** What has a say in the creation of topics, in their settings, and in deleting them and their records. */
    default List<TopicRule> topicRules() {
        return List.of();
    }

    /** Called for each scrape, on any thread. Like the tables above, it is asked only of the broker's features. */
    default void reportMetrics(MetricSink sink) {}

    /** No request is served before the stage completes. Modules start one after another. */
    default CompletionStage<?> start() {
        return completedFuture(null);
    }

    /** The broker has joined the cluster. */
    default void onRegistered() {}

    /** The last chance to write to a topic, in a clean stop. The stop waits, so the stage must complete soon. */
    default CompletionStage<?> beforeLeaving() {
        return completedFuture(null);
    }

    /** The broker has handed its leaderships over, and is about to leave the cluster. */
    default void onLeaving() {}

    /** Called on the control lane, in reverse order, after the listeners have closed and before the logs do. */
    default void close() {}
}
