package io.rookery.broker.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.metadata.InternalTopics;
import io.rookery.broker.metadata.MetadataCache;
import io.rookery.broker.settings.BrokerSettings;
import io.rookery.broker.settings.GroupSettings;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topic that holds the groups, when it is first needed. */
public final class OffsetsTopic {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetsTopic.class);

    private final BrokerSettings settings;
    private final MetadataCache metadata;
    private final TopicCreator creator;
    // Clients ask again several times a second.
    private final AtomicReference<ApiError> lastLogged = new AtomicReference<>(ApiError.NONE);

    public OffsetsTopic(BrokerSettings settings, MetadataCache metadata, TopicCreator creator) {
        this.settings = settings;
        this.metadata = metadata;
        this.creator = creator;
    }

    /** It is no failure if somebody else was first. */
    public CompletionStage<ApiError> create() {
        int factor = settings.get(GroupSettings.OFFSETS_REPLICATION_FACTOR);
        int live = metadata.snapshot().brokers().size();
        CompletionStage<ApiError> outcome = live < factor
                ? completedFuture(tooFewBrokers(factor, live))
                : creator.create(
                        InternalTopics.OFFSETS,
                        settings.get(GroupSettings.OFFSETS_PARTITIONS),
                        factor,
                        Map.of(
                                "cleanup.policy", "compact",
                                "compression.type", "producer",
                                "segment.bytes", String.valueOf(settings.get(GroupSettings.OFFSETS_SEGMENT_BYTES))));
        return outcome.thenApply(error -> {
            ApiError told = error.code() == ErrorCode.TOPIC_ALREADY_EXISTS ? ApiError.NONE : error;
            if (!lastLogged.getAndSet(told).equals(told) && told.isFailure()) {
                LOG.warn("{}", told.message());
            }
            return told;
        });
    }

    private static ApiError tooFewBrokers(int factor, int live) {
        return new ApiError(
                ErrorCode.INVALID_REPLICATION_FACTOR,
                ("Groups do not work yet: %s is to have %d replicas, and the live broker count is %d."
                                + " Start %d more, or lower offsets.topic.replication.factor.")
                        .formatted(InternalTopics.OFFSETS, factor, live, factor - live));
    }
}
