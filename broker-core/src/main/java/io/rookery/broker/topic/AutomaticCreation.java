package io.rookery.broker.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.broker.metadata.MissingTopics;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicNames;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Creates a missing topic, with the broker's defaults, when a client asks for its metadata. */
public record AutomaticCreation(
        boolean enabled, TopicCreator creator, Supplier<CompletionStage<ApiError>> createOffsetsTopic)
        implements MissingTopics {
    private static final int BROKER_DEFAULT = -1;

    @Override
    public CompletionStage<ErrorCode> explainOrCreate(String topic, boolean clientAllowsCreation) {
        try {
            TopicNames.validate(topic);
        } catch (ApiException invalid) {
            return completedFuture(invalid.code());
        }
        boolean awaitsFirstUse = InternalTopics.contains(topic) && !topic.equals(InternalTopics.OFFSETS);
        if (!enabled || !clientAllowsCreation || awaitsFirstUse) {
            return completedFuture(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        }
        CompletionStage<ApiError> created = topic.equals(InternalTopics.OFFSETS)
                ? createOffsetsTopic.get()
                : creator.create(topic, BROKER_DEFAULT, BROKER_DEFAULT, Map.of());
        // The topic has no leaders yet, whoever created it, and clients ask again after this error.
        return created.thenApply(outcome -> outcome.isFailure()
                        && outcome.code() != ErrorCode.TOPIC_ALREADY_EXISTS
                        && outcome.code() != ErrorCode.REQUEST_TIMED_OUT
                ? outcome.code()
                : ErrorCode.LEADER_NOT_AVAILABLE);
    }
}
