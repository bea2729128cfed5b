package io.rookery.controller.topic;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.placement.BrokerLoad;
import io.rookery.controller.reassignment.ProvisionalAssignments;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.HealingStateStore;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.NewTopic;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets any broker create a topic straight in ZooKeeper, where the controller finds it: for automatic creation and for
 * the internal topics. Any thread may call it.
 */
public final class TopicCreator {
    private static final Logger LOG = LoggerFactory.getLogger(TopicCreator.class);

    private final TopicPlanner planner;
    private final TopicStore topics;
    private final BrokerStore brokers;
    private final AwaitedBrokers awaited;
    private final HealingStateStore healingState;
    private final BatchWriter writer;
    private final Executor workers;
    private final Map<String, CompletableFuture<ApiError>> underWay = new ConcurrentHashMap<>();
    // If each broker spreads its own topics evenly, the sum is even too.
    private final BrokerLoad placedHere = new BrokerLoad();

    private record Hosts(List<LiveBroker> live, Set<Integer> drained) {}

    public TopicCreator(
            ControllerConfig config,
            Registry registry,
            Scheduler scheduler,
            RandomGenerator random,
            TopicConfigRules configRules) {
        this.planner = new TopicPlanner(config, configRules, random);
        this.topics = new TopicStore(registry);
        this.brokers = new BrokerStore(registry);
        this.awaited = new AwaitedBrokers(registry);
        this.healingState = new HealingStateStore(registry);
        this.writer = BatchWriter.unfenced(registry);
        this.workers = scheduler.workers();
    }

    /**
     * Completes once the topic is stored, which is before it has leaders, or with the refusal that CreateTopics would
     * give. A count or factor of -1 takes the broker's default. Calls for a name that is under way share its outcome.
     */
    public CompletionStage<ApiError> create(
            String name, int partitions, int replicationFactor, Map<String, String> configs) {
        return create(name, partitions, replicationFactor, planner.config().defaultReplicationFactor(), configs);
    }

    /** As {@link #create}, with a factor that follows the number of brokers whatever the broker's default is. */
    public CompletionStage<ApiError> createOnAvailableBrokers(
            String name, int partitions, Map<String, String> configs) {
        return create(name, partitions, TopicPlanner.USE_DEFAULT, OptionalInt.empty(), configs);
    }

    private CompletionStage<ApiError> create(
            String name,
            int partitions,
            int replicationFactor,
            OptionalInt defaultFactor,
            Map<String, String> configs) {
        var outcome = new CompletableFuture<ApiError>();
        CompletableFuture<ApiError> earlier = underWay.putIfAbsent(name, outcome);
        if (earlier != null) {
            return earlier;
        }
        var requested = CreateTopicsRequest.Topic.builder()
                .name(name)
                .numPartitions(partitions)
                .replicationFactor((short) Math.min(replicationFactor, Short.MAX_VALUE))
                .configs(configs.entrySet().stream()
                        .map(entry -> new CreateTopicsRequest.Config(entry.getKey(), entry.getValue()))
                        .toList())
                .build();
        completedFuture(requested)
                .thenCompose(checked -> store(checked, defaultFactor))
                .whenComplete((done, failure) -> {
                    underWay.remove(name);
                    outcome.complete(failure == null ? ApiError.NONE : asError(Stages.cause(failure)));
                });
        return outcome;
    }

    private CompletionStage<Void> store(CreateTopicsRequest.Topic requested, OptionalInt defaultFactor) {
        TopicNames.validate(requested.name());
        return awaited.refusal()
                .thenCombine(brokers.readLive(null), (refusal, live) -> {
                    if (refusal.isPresent()) {
                        throw new ApiException(
                                refusal.get().code(),
                                requireNonNull(refusal.get().message()));
                    }
                    return live;
                })
                .thenCombine(healingState.read(null), (live, state) -> new Hosts(live, state.drained()))
                .thenCombineAsync(
                        rivals(requested.name()),
                        (hosts, rivals) -> plan(requested, defaultFactor, hosts, rivals),
                        workers)
                .thenCompose(topic -> topics.create(List.of(topic), writer).thenAccept(created -> {
                    if (created.isEmpty()) {
                        throw TopicPlanner.alreadyExists(topic.name());
                    }
                    LOG.info(
                            "Created topic {} with {} partitions",
                            topic.name(),
                            topic.layout().partitions().size());
                    ProvisionalAssignments.logCreation(topic);
                }));
    }

    /** The topics that may stand in this name's way. Only a name with '.' or '_' needs the whole list, unless case is ignored. */
    private CompletionStage<List<String>> rivals(String name) {
        return TopicNames.collisionKey(name).contains("_")
                        || planner.configRules().ignoresCase()
                ? topics.readNames(null)
                : topics.readId(name).thenApply(id -> id.isPresent() ? List.of(name) : List.of());
    }

    private synchronized NewTopic plan(
            CreateTopicsRequest.Topic requested, OptionalInt defaultFactor, Hosts hosts, List<String> rivals) {
        return planner.plan(
                requested,
                defaultFactor,
                new TopicPlanner.PlacementContext(
                        hosts.live().stream().map(LiveBroker::info).toList(),
                        broker -> false,
                        hosts.drained()::contains,
                        placedHere,
                        key -> rivals.stream()
                                .filter(other -> TopicNames.collisionKey(other).equals(key))
                                .findFirst(),
                        rivals::stream));
    }

    private static ApiError asError(Throwable failure) {
        return failure instanceof ApiException refusal
                ? refusal.error()
                : new ApiError(ErrorCode.UNKNOWN_SERVER_ERROR, failure.getMessage());
    }
}
