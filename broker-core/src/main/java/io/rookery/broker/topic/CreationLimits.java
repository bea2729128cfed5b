package io.rookery.broker.topic;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.broker.metadata.MissingTopics;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Clock;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.Quoting;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.LimitSettings;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps automatic creation, which does not pass through the controller, within the cluster's limit on partitions. */
public final class CreationLimits implements MissingTopics {
    private static final Logger LOG = LoggerFactory.getLogger(CreationLimits.class);
    // Each costs several calls to ZooKeeper, and is not yet counted among the cluster's.
    private static final int MAX_UNDER_WAY = 1000;

    private final MissingTopics creation;
    private final MetadataCache metadata;
    private final BrokerSettings settings;
    private final LogThrottle log;
    private @Nullable ClusterSnapshot counted;
    private long partitions;
    private int underWay;

    public CreationLimits(MissingTopics creation, MetadataCache metadata, BrokerSettings settings, Clock clock) {
        this.creation = creation;
        this.metadata = metadata;
        this.settings = settings;
        log = new LogThrottle(LOG::warn, clock::monotonicMillis);
    }

    @Override
    public CompletionStage<ErrorCode> explainOrCreate(String topic, boolean clientAllowsCreation) {
        if (!clientAllowsCreation
                || !settings.get(ClusterSettings.AUTO_CREATE_TOPICS)
                || InternalTopics.contains(topic)) {
            return creation.explainOrCreate(topic, clientAllowsCreation);
        }
        ErrorCode refusal = begin(topic);
        return refusal == ErrorCode.NONE
                ? creation.explainOrCreate(topic, true).whenComplete((outcome, failure) -> end())
                : creation.explainOrCreate(topic, false)
                        .thenApply(error -> error == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ? refusal : error);
    }

    private synchronized ErrorCode begin(String topic) {
        long room = settings.get(LimitSettings.MAX_PARTITIONS) - partitionCount();
        long topicsThatFit = room / settings.get(ClusterSettings.DEFAULT_PARTITIONS);
        if (topicsThatFit <= 0) {
            log.log(
                    "Not creating topic " + Quoting.quote(topic)
                            + ": the cluster is at its limit on partitions. Delete topics, or raise the heap or rookery.max.partitions.");
            return ErrorCode.POLICY_VIOLATION;
        }
        if (underWay >= Math.min(MAX_UNDER_WAY, topicsThatFit)) {
            // Clients ask again after this one.
            return ErrorCode.LEADER_NOT_AVAILABLE;
        }
        underWay++;
        return ErrorCode.NONE;
    }

    private synchronized void end() {
        underWay--;
    }

    @SuppressWarnings("ReferenceEquality") // A snapshot never changes.
    private long partitionCount() {
        ClusterSnapshot cluster = metadata.snapshot();
        if (cluster != counted) {
            counted = cluster;
            partitions = cluster.partitionCount();
        }
        return partitions;
    }
}
