package io.rookery.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metrics.BrokerTraffic;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.replication.ReplicaManager;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Expiry. What replicas do for them follows from the {@link RoutingSettings} alone. */
public record RoutingModule(BrokerContext context, ReplicaManager replicas) implements BrokerModule {
    @Override
    public List<TopicRule> topicRules() {
        return List.of(new ExpiryRule());
    }

    @Override
    public CompletionStage<?> start() {
        BrokerTraffic traffic = context.counters().traffic();
        replicas.fetches()
                .onExpired((topic, records) -> traffic.of(topic).add(TopicTraffic.Flow.EXPIRED_RECORDS, records));
        return completedFuture(null);
    }
}
