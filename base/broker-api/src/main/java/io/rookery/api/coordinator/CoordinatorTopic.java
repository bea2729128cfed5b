package io.rookery.api.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.GroupSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.TransactionSettings;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topic that holds the groups, or the transactions, when it is first needed. */
public final class CoordinatorTopic {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorTopic.class);

    /** The contents are "Groups" or "Transactions". The configs are for a given number of replicas. */
    private record Plan(
            String name,
            String contents,
            int partitions,
            Setting<Integer> factor,
            IntFunction<Map<String, String>> configs) {}

    private final Plan plan;
    private final Optional<Integer> chosenFactor;
    private final MetadataCache metadata;
    private final TopicCreator creator;
    // Clients ask again several times a second.
    private final AtomicReference<ApiError> lastLogged = new AtomicReference<>(ApiError.NONE);

    private CoordinatorTopic(Plan plan, BrokerSettings settings, MetadataCache metadata, TopicCreator creator) {
        this.plan = plan;
        chosenFactor = settings.ifSet(plan.factor());
        this.metadata = metadata;
        this.creator = creator;
    }

    public static CoordinatorTopic offsets(BrokerSettings settings, MetadataCache metadata, TopicCreator creator) {
        var plan = new Plan(
                InternalTopics.OFFSETS,
                "Groups",
                settings.get(GroupSettings.OFFSETS_PARTITIONS),
                GroupSettings.OFFSETS_REPLICATION_FACTOR,
                replicas -> Map.of(
                        "cleanup.policy", "compact",
                        "compression.type", "producer",
                        "segment.bytes", String.valueOf(settings.get(GroupSettings.OFFSETS_SEGMENT_BYTES))));
        return new CoordinatorTopic(plan, settings, metadata, creator);
    }

    public static CoordinatorTopic transactions(BrokerSettings settings, MetadataCache metadata, TopicCreator creator) {
        var plan = new Plan(
                InternalTopics.TRANSACTIONS,
                "Transactions",
                settings.get(TransactionSettings.LOG_PARTITIONS),
                TransactionSettings.LOG_REPLICATION_FACTOR,
                replicas -> transactionConfigs(settings, replicas));
        return new CoordinatorTopic(plan, settings, metadata, creator);
    }

    private static Map<String, String> transactionConfigs(BrokerSettings settings, int replicas) {
        Map<String, String> configs = new HashMap<>(Map.of(
                "cleanup.policy", "compact",
                "compression.type", "uncompressed",
                "unclean.leader.election.enable", "false",
                "segment.bytes", String.valueOf(settings.get(TransactionSettings.LOG_SEGMENT_BYTES))));
        // With fewer replicas nothing is stored, so that the minimum rises with them as any topic's does.
        if (replicas >= ReplicaAssignment.DEFAULT_REPLICAS
                || settings.ifSet(TransactionSettings.LOG_MIN_ISR).isPresent()) {
            configs.put("min.insync.replicas", String.valueOf(settings.get(TransactionSettings.LOG_MIN_ISR)));
        }
        return configs;
    }

    public String name() {
        return plan.name();
    }

    /** It is no failure if somebody else was first. */
    public CompletionStage<ApiError> create() {
        int live = metadata.snapshot().brokers().size();
        CompletionStage<ApiError> outcome = chosenFactor
                .map(factor -> create(factor, live))
                .orElseGet(() -> creator.createOnAvailableBrokers(
                        plan.name(), plan.partitions(), plan.configs().apply(live)));
        return outcome.thenApply(error -> {
            ApiError told = error.code() == ErrorCode.TOPIC_ALREADY_EXISTS ? ApiError.NONE : error;
            if (!lastLogged.getAndSet(told).equals(told) && told.isFailure()) {
                LOG.warn("{}", told.message());
            }
            return told;
        });
    }

    private CompletionStage<ApiError> create(int factor, int live) {
        return live < factor
                ? completedFuture(tooFewBrokers(factor, live))
                : creator.create(
                        plan.name(), plan.partitions(), factor, plan.configs().apply(factor));
    }

    private ApiError tooFewBrokers(int factor, int live) {
        return new ApiError(
                ErrorCode.INVALID_REPLICATION_FACTOR,
                "%s do not work yet: %s is to have %d replicas, and the live broker count is %d. Start %d more, or lower %s."
                        .formatted(
                                plan.contents(),
                                plan.name(),
                                factor,
                                live,
                                factor - live,
                                plan.factor().name()));
    }
}
