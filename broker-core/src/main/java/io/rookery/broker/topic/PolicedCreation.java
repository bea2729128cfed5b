package io.rookery.broker.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.plugin.CreationPolicy;
import io.rookery.api.route.ApiErrors;
import io.rookery.broker.metadata.MissingTopics;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.RegistryException;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import java.util.concurrent.CompletionStage;

/** Has the operator's policy pass a topic before its first use creates it, as in Kafka. The brokers' own topics need not. */
public record PolicedCreation(MissingTopics creation, CreationPolicy policy, BrokerContext context)
        implements MissingTopics {
    @Override
    public CompletionStage<ErrorCode> explainOrCreate(String topic, boolean clientAllowsCreation) {
        if (!clientAllowsCreation || InternalTopics.contains(topic)) {
            return creation.explainOrCreate(topic, clientAllowsCreation);
        }
        return creation.explainOrCreate(topic, false)
                .thenCompose(reason -> reason == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
                        ? createIfAllowed(topic)
                        : completedFuture(reason));
    }

    private CompletionStage<ErrorCode> createIfAllowed(String topic) {
        // A topic that was made to the policy's liking a moment ago may not have reached this broker's metadata yet.
        return new TopicStore(context.registry())
                .isLive(topic)
                .thenCompose(exists -> exists
                        ? completedFuture(ErrorCode.LEADER_NOT_AVAILABLE)
                        : policy.check(CreationPolicy.ProposedTopic.withDefaults(topic, context.settings()))
                                .thenCompose(passed -> creation.explainOrCreate(topic, true)))
                .exceptionally(failure -> Stages.cause(failure) instanceof RegistryException
                        ? ErrorCode.LEADER_NOT_AVAILABLE
                        : ApiErrors.of(failure).code());
    }
}
