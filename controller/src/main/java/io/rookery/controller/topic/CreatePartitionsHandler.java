package io.rookery.controller.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers CreatePartitions, once the brokers serve the new partitions. */
public record CreatePartitionsHandler(
        ControllerContext context,
        TopicConfigRules configRules,
        TopicTracker tracker,
        ControllerChannelManager channelManager,
        RandomGenerator random) {
    private static final Logger LOG = LoggerFactory.getLogger(CreatePartitionsHandler.class);
    private static final ApiError NO_TIME = new ApiError(
            ErrorCode.REQUEST_TIMED_OUT,
            "The partitions were added, but the request allowed no time to wait for their leaders.");
    private static final ApiError OVERTAKEN = new ApiError(
            ErrorCode.INVALID_PARTITIONS,
            "The topic was changed in ZooKeeper at the same time. Describe it, and ask again if need be.");

    /** The new partitions of each topic that is still on course, and the errors of the others. */
    private record Batch(Map<String, TopicLayout> accepted, Map<String, ApiError> errors) {
        int partitionCount() {
            return accepted.values().stream()
                    .mapToInt(added -> added.partitions().size())
                    .sum();
        }
    }

    public static CreatePartitionsResponse refuse(CreatePartitionsRequest request, ApiError error) {
        return answer(request, name -> error);
    }

    public CompletionStage<CreatePartitionsResponse> handle(CreatePartitionsRequest request) {
        if (request.validateOnly()) {
            return context.events()
                    .submit(() -> completedFuture(plan(request)))
                    .thenApply(batch -> answer(request, name -> batch.errors().getOrDefault(name, ApiError.NONE)));
        }
        ApiError success = request.timeoutMs() > 0 ? ApiError.NONE : NO_TIME;
        return context.events()
                .submit(() -> add(plan(request)))
                .thenCompose(batch -> channelManager
                        .applied(batch.partitionCount(), request.timeoutMs())
                        .thenApply(
                                done -> answer(request, name -> batch.errors().getOrDefault(name, success))));
    }

    private Batch plan(CreatePartitionsRequest request) {
        var batch = new Batch(new LinkedHashMap<>(), new HashMap<>());
        var planner = new NewPartitionPlanner(context.cluster(), random);
        var allowance = new PartitionAllowance(context);
        Map<String, Long> mentions = request.topics().stream()
                .collect(Collectors.groupingBy(CreatePartitionsRequest.Topic::name, Collectors.counting()));
        for (CreatePartitionsRequest.Topic requested : request.topics()) {
            try {
                TopicPlanner.requireOneMention(mentions.getOrDefault(requested.name(), 0L));
                requireUnreserved(requested.name());
                context.cluster()
                        .topic(requested.name())
                        .ifPresent(topic -> allowance.require(
                                (long) requested.count() - topic.partitions().size()));
                TopicLayout added = planner.plan(requested);
                allowance.take(added.partitions().size());
                batch.accepted().put(requested.name(), added);
            } catch (ApiException refusal) {
                batch.errors().put(requested.name(), refusal.error());
            }
        }
        return batch;
    }

    private void requireUnreserved(String name) {
        if (configRules.isReserved(name)) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "Cannot add partitions to topic '" + name + "': the brokers would no longer find what it holds.");
        }
    }

    private CompletionStage<Batch> add(Batch batch) {
        List<String> names = List.copyOf(batch.accepted().keySet());
        return new TopicStore(context.registry())
                .extend(batch.accepted(), context.writer())
                .thenComposeAsync(
                        overtaken -> {
                            overtaken.forEach(name -> batch.errors().put(name, OVERTAKEN));
                            batch.accepted().keySet().removeAll(overtaken);
                            if (!batch.accepted().isEmpty()) {
                                LOG.info(
                                        "Added {} partitions to the topics {}",
                                        batch.partitionCount(),
                                        batch.accepted().keySet());
                            }
                            return tracker.activate(names);
                        },
                        context.events())
                .thenApply(done -> batch);
    }

    private static CreatePartitionsResponse answer(
            CreatePartitionsRequest request, Function<String, ApiError> outcomes) {
        return new CreatePartitionsResponse(
                0,
                request.topics().stream()
                        .map(CreatePartitionsRequest.Topic::name)
                        .distinct()
                        .map(name -> {
                            ApiError outcome = outcomes.apply(name);
                            return new CreatePartitionsResponse.Topic(name, outcome.code(), outcome.message());
                        })
                        .toList());
    }
}
