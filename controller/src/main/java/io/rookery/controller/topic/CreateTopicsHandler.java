package io.rookery.controller.topic;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.reassignment.ProvisionalAssignments;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.controller.state.PartitionPhase;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.NewTopic;
import io.rookery.registry.topics.TopicStore;
import io.rookery.registry.topics.TopicStore.StartedTopic;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers CreateTopics, once the brokers serve the new topics. */
public record CreateTopicsHandler(
        ControllerContext context,
        TopicPlanner planner,
        TopicConfigRules configRules,
        TopicTracker tracker,
        ControllerChannelManager channelManager) {
    private static final Logger LOG = LoggerFactory.getLogger(CreateTopicsHandler.class);
    private static final String KRAFT_LOG = "__cluster_metadata";

    /** The topics of one request that are still on course, and the errors of the others. */
    private record Batch(Map<String, NewTopic> accepted, Map<String, ApiError> errors, Map<Uuid, String> restored) {
        void refuse(String name, ApiError error) {
            accepted.remove(name);
            errors.put(name, error);
        }

        int partitionCount() {
            return accepted.values().stream()
                    .mapToInt(topic -> topic.layout().partitions().size())
                    .sum();
        }
    }

    public static CreateTopicsResponse refuse(CreateTopicsRequest request, ApiError error) {
        return new CreateTopicsResponse(
                0,
                request.topics().stream()
                        .map(requested -> failure(requested.name(), error))
                        .toList());
    }

    public CompletionStage<CreateTopicsResponse> handle(CreateTopicsRequest request) {
        if (request.validateOnly()) {
            return context.events()
                    .submit(() -> completedFuture(plan(request)))
                    .thenApply(batch -> answer(request, batch));
        }
        return context.events().submit(() -> create(plan(request))).thenCompose(batch -> {
            CreateTopicsResponse response = answer(request, batch);
            return batch.accepted().isEmpty() || request.timeoutMs() <= 0
                    ? completedFuture(response)
                    : channelManager
                            .applied(batch.partitionCount(), request.timeoutMs())
                            .thenApply(done -> response);
        });
    }

    private Batch plan(CreateTopicsRequest request) {
        ClusterState cluster = context.cluster();
        var batch = new Batch(new LinkedHashMap<>(), new HashMap<>(), new HashMap<>());
        Map<String, String> plannedByKey = new HashMap<>();
        var placement = new TopicPlanner.PlacementContext(
                cluster.brokers().stream().map(LiveBroker::info).toList(),
                cluster::isLeaving,
                cluster::isDrained,
                cluster.load(),
                key -> cluster.topicWithCollisionKey(key).or(() -> Optional.ofNullable(plannedByKey.get(key))),
                () -> Stream.concat(
                        cluster.topics().stream().map(ControlledTopic::name), plannedByKey.values().stream()));
        Map<String, Long> mentions = request.topics().stream()
                .collect(Collectors.groupingBy(CreateTopicsRequest.Topic::name, Collectors.counting()));
        var allowance = new PartitionAllowance(context);
        for (CreateTopicsRequest.Topic requested : request.topics()) {
            try {
                checkName(requested.name(), mentions.getOrDefault(requested.name(), 0L));
                requireUnreserved(requested);
                noteRestore(requested, batch);
                allowance.require(planner.partitionCount(requested));
                batch.accepted().put(requested.name(), planner.plan(requested, placement));
                allowance.take(planner.partitionCount(requested));
                plannedByKey.put(TopicNames.collisionKey(requested.name()), requested.name());
            } catch (ApiException refusal) {
                batch.refuse(requested.name(), refusal.error());
            }
        }
        return batch;
    }

    private void requireUnreserved(CreateTopicsRequest.Topic requested) {
        if (configRules.isReserved(requested.name()) && requested.restoredId().isZero()) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The brokers create the topic '" + requested.name() + "' when they need it. Choose another name.");
        }
    }

    private void noteRestore(CreateTopicsRequest.Topic requested, Batch batch) {
        Uuid id = requested.restoredId();
        if (!id.isZero()
                && (context.cluster().topic(id).isPresent()
                        || batch.restored().putIfAbsent(id, requested.name()) != null)) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "Another topic has the id " + id + ". Choose a new one.");
        }
    }

    private void checkName(String name, long mentions) {
        TopicPlanner.requireOneMention(mentions);
        if (name.equals(KRAFT_LOG)) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST, "Kafka reserves the name '" + name + "'. Choose another.");
        }
        context.cluster().topic(name).ifPresent(existing -> {
            throw !existing.isDeleting()
                    ? TopicPlanner.alreadyExists(name)
                    : new ApiException(
                            ErrorCode.TOPIC_ALREADY_EXISTS,
                            "Topic '%s' is still being deleted. That ends when every broker with a replica of it is up; try again then."
                                    .formatted(name));
        });
    }

    private CompletionStage<Batch> create(Batch batch) {
        return tracker.refusalOfNewTopics()
                .thenComposeAsync(
                        refusal -> {
                            refusal.ifPresent(error ->
                                    List.copyOf(batch.accepted().keySet()).forEach(name -> batch.refuse(name, error)));
                            return store(batch)
                                    .exceptionallyComposeAsync(
                                            failure -> refuseTooLarge(batch, failure), context.events());
                        },
                        context.events());
    }

    // A server with a lowered limit may have taken some of the topics, and the others are no reason to resign.
    private CompletionStage<Batch> refuseTooLarge(Batch batch, Throwable failure) {
        if (!(Stages.cause(failure) instanceof TooLargeException tooLarge)) {
            return CompletableFuture.failedStage(failure);
        }
        List<String> names = List.copyOf(batch.accepted().keySet());
        return tracker.reload(names)
                .thenApplyAsync(
                        done -> {
                            names.stream()
                                    .filter(name ->
                                            context.cluster().topic(name).isEmpty())
                                    .forEach(name -> batch.refuse(
                                            name, new ApiError(ErrorCode.INVALID_REQUEST, tooLarge.getMessage())));
                            return batch;
                        },
                        context.events());
    }

    // A restored topic has leaders only once its replicas have been compared.
    private CompletionStage<Batch> store(Batch batch) {
        return tracker.storeStarted(batch.accepted().values().stream()
                        .filter(topic -> !batch.restored().containsValue(topic.name()))
                        .toList())
                .thenComposeAsync(
                        started -> tracker.adopt(started)
                                .thenComposeAsync(done -> storeRest(batch, started), context.events()),
                        context.events());
    }

    private CompletionStage<Batch> storeRest(Batch batch, List<StartedTopic> started) {
        List<String> names = List.copyOf(batch.accepted().keySet());
        Set<String> stored = started.stream().map(each -> each.topic().name()).collect(Collectors.toSet());
        return new TopicStore(context.registry())
                .create(
                        batch.accepted().values().stream()
                                .filter(topic -> !stored.contains(topic.name()))
                                .toList(),
                        context.writer())
                .thenApply(rest -> Stream.concat(stored.stream(), rest.stream()).collect(Collectors.toSet()))
                .thenComposeAsync(
                        created -> {
                            names.stream()
                                    .filter(name -> !created.contains(name))
                                    .forEach(name -> batch.refuse(
                                            name,
                                            TopicPlanner.alreadyExists(name).error()));
                            if (!created.isEmpty()) {
                                LOG.info(
                                        "Created the topics {} with {} partitions",
                                        batch.accepted().keySet(),
                                        batch.partitionCount());
                                batch.accepted().values().forEach(ProvisionalAssignments::logCreation);
                            }
                            List<String> restored = names.stream()
                                    .filter(batch.restored()::containsValue)
                                    .toList();
                            List<String> fresh = names.stream()
                                    .filter(name -> created.contains(name)
                                            && !restored.contains(name)
                                            && !stored.contains(name))
                                    .toList();
                            List<String> others = names.stream()
                                    .filter(name -> !created.contains(name) || restored.contains(name))
                                    .toList();
                            return tracker.activate(fresh)
                                    .thenComposeAsync(done -> tracker.reload(others), context.events());
                        },
                        context.events())
                .thenApply(done -> batch);
    }

    private CreateTopicsResponse answer(CreateTopicsRequest request, Batch batch) {
        return new CreateTopicsResponse(
                0,
                request.topics().stream()
                        .map(requested -> {
                            NewTopic topic = batch.accepted().get(requested.name());
                            if (topic == null) {
                                return failure(
                                        requested.name(),
                                        requireNonNull(batch.errors().get(requested.name())));
                            }
                            if (request.validateOnly()) {
                                return success(topic, Uuid.ZERO);
                            }
                            // A restored topic has leaders only once its replicas have been compared.
                            return whyNotReady(topic, request.timeoutMs())
                                    .filter(reason -> requested.restoredId().isZero())
                                    .map(reason -> unready(topic, reason))
                                    .orElseGet(
                                            () -> success(topic, topic.layout().id()));
                        })
                        .toList());
    }

    private Optional<String> whyNotReady(NewTopic topic, int timeoutMs) {
        if (timeoutMs <= 0) {
            return Optional.of("the request allowed no time to wait for its leaders.");
        }
        return context.cluster().topic(topic.name()).stream()
                .flatMap(known -> known.partitions().stream())
                .filter(partition -> partition.phase() == PartitionPhase.NEW)
                .findFirst()
                .map(partition -> "partition %d has no leader. Start one of its brokers, %.200s."
                        .formatted(partition.id().partition(), partition.replicas()));
    }

    private CreateTopicsResponse.Topic success(NewTopic topic, Uuid id) {
        return CreateTopicsResponse.Topic.builder()
                .name(topic.name())
                .topicId(id)
                .errorMessage(null)
                .numPartitions(topic.layout().partitions().size())
                .replicationFactor((short) topic.layout()
                        .partitions()
                        .firstEntry()
                        .getValue()
                        .replicas()
                        .size())
                .configs(configRules.describe(topic))
                .build();
    }

    private static CreateTopicsResponse.Topic unready(NewTopic topic, String reason) {
        var error =
                new ApiError(ErrorCode.REQUEST_TIMED_OUT, "Topic '" + topic.name() + "' was created, but " + reason);
        return failure(topic.name(), error).toBuilder()
                .topicId(topic.layout().id())
                .build();
    }

    private static CreateTopicsResponse.Topic failure(String name, ApiError error) {
        return CreateTopicsResponse.Topic.builder()
                .name(name)
                .errorCode(error.code())
                .errorMessage(error.message())
                .configs(List.of())
                .build();
    }
}
