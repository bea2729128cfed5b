package io.rookery.api.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.Setting;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The internal topic that holds a coordinator's state. It is created when it is first needed. */
public final class CoordinatorTopic {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorTopic.class);

    /**
     * How the topic is to be created.
     *
     * @param contents what it holds, such as "Groups"
     * @param configs its settings for a given number of replicas
     */
    public record Plan(
            String name,
            String contents,
            int partitions,
            Setting<Integer> factor,
            IntFunction<Map<String, String>> configs) {}

    private final Plan plan;
    private final Optional<Integer> chosenFactor;
    private final MetadataCache metadata;
    private final CoordinatorHost host;
    // Clients ask again several times a second.
    private final AtomicReference<ApiError> lastLogged = new AtomicReference<>(ApiError.NONE);

    public CoordinatorTopic(Plan plan, BrokerSettings settings, MetadataCache metadata, CoordinatorHost host) {
        this.plan = plan;
        chosenFactor = settings.ifSet(plan.factor());
        this.metadata = metadata;
        this.host = host;
    }

    /** The partition whose leader coordinates the id. Kafka's rule differs from a bit mask for negative hashes. */
    public static int partitionOf(String id, int partitionCount) {
        int hash = id.hashCode();
        return (hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % partitionCount;
    }

    /** The partition that holds the id. Empty while the topic does not exist. */
    public Optional<TopicPartition> partitionOf(String id, ClusterSnapshot cluster) {
        return cluster.topic(name())
                .map(topic -> new TopicPartition(
                        name(), partitionOf(id, topic.partitions().lastKey() + 1)));
    }

    public String name() {
        return plan.name();
    }

    /** It is no failure if somebody else was first. */
    public CompletionStage<ApiError> create() {
        int live = metadata.snapshot().brokers().size();
        CompletionStage<ApiError> outcome = chosenFactor
                .map(factor -> create(factor, live))
                .orElseGet(() -> host.createTopic(
                        plan.name(),
                        plan.partitions(),
                        chosenFactor,
                        plan.configs().apply(live)));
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
                : host.createTopic(
                        plan.name(),
                        plan.partitions(),
                        chosenFactor,
                        plan.configs().apply(factor));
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
