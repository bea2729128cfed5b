package io.rookery.broker.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.TopicRules;
import io.rookery.api.plugin.CreationPolicy;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.controller.Controller;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Passes on to the controller those topics of a request that the operator's policy and the features' rules allow. */
record TopicRuleHandlers(
        Controller controller, TopicRules rules, Optional<CreationPolicy> policy, BrokerContext context) {
    private record Checked<T>(T topic, ApiError error) {
        boolean passes() {
            return !error.isFailure();
        }
    }

    CompletionStage<CreateTopicsResponse> create(Caller caller, CreateTopicsRequest request) {
        if (policy.isEmpty() && request.topics().stream().noneMatch(topic -> rules.concern(overridesOf(topic)))) {
            return controller.createTopics(request);
        }
        // No rule may do its work for a topic that exists already, or on a broker that is not the controller.
        return controller
                .createTopics(request.toBuilder().validateOnly(true).build())
                .thenCompose(trial -> {
                    var answers = AuditEntry.index(trial.topics(), CreateTopicsResponse.Topic::name);
                    return Stages.all(request.topics().stream()
                            .map(topic -> check(
                                    caller, topic, requireNonNull(answers.get(topic.name())), request.validateOnly()))
                            .toList());
                })
                .thenCompose(checked -> serve(
                        checked,
                        allowed -> controller
                                .createTopics(
                                        request.toBuilder().topics(allowed).build())
                                .thenApply(CreateTopicsResponse::topics),
                        (topic, error) -> CreateTopicsResponse.Topic.builder()
                                .name(topic.name())
                                .errorCode(error.code())
                                .errorMessage(error.message())
                                .configs(List.of())
                                .build()))
                .thenApply(answers -> new CreateTopicsResponse(0, answers));
    }

    private CompletionStage<Checked<CreateTopicsRequest.Topic>> check(
            Caller caller, CreateTopicsRequest.Topic topic, CreateTopicsResponse.Topic trial, boolean validateOnly) {
        if (trial.errorCode() != ErrorCode.NONE) {
            return completedFuture(new Checked<>(topic, new ApiError(trial.errorCode(), trial.errorMessage())));
        }
        // The policy comes first, since a rule may do work for the topic.
        CompletionStage<?> allowed = policy.isEmpty()
                ? completedFuture(null)
                : policy.get().check(CreationPolicy.ProposedTopic.of(topic, overridesOf(topic), context.settings()));
        return allowed.thenCompose(passed -> rules.checkSettings(
                        caller, topic.name(), context.settings(), Optional.empty(), overridesOf(topic), validateOnly))
                .thenApply(overrides -> topic.toBuilder()
                        .configs(overrides.entrySet().stream()
                                .map(entry -> new CreateTopicsRequest.Config(entry.getKey(), entry.getValue()))
                                .toList())
                        .build())
                .handle((edited, failure) -> new Checked<>(failure == null ? edited : topic, ApiErrors.of(failure)));
    }

    CompletionStage<DeleteTopicsResponse> delete(Caller caller, DeleteTopicsRequest request) {
        return Stages.all(TopicRoutes.targetsOf(request).stream()
                        .map(topic -> check(caller, topic))
                        .toList())
                .thenCompose(checked -> serve(
                        checked,
                        allowed -> controller
                                .deleteTopics(
                                        new DeleteTopicsRequest(allowed, List.of(), request.timeoutMs()),
                                        caller.version())
                                .thenApply(DeleteTopicsResponse::responses),
                        (topic, error) -> new DeleteTopicsResponse.Topic(
                                topic.name(), topic.topicId(), error.code(), error.message())))
                .thenApply(answers -> new DeleteTopicsResponse(0, answers));
    }

    private CompletionStage<Checked<DeleteTopicsRequest.Topic>> check(Caller caller, DeleteTopicsRequest.Topic topic) {
        String name = topic.name() != null
                ? topic.name()
                : context.metadata().snapshot().topicNames().get(topic.topicId());
        return name == null
                ? completedFuture(new Checked<>(topic, ApiError.NONE))
                : rules.checkDeleteTopic(caller, name)
                        .handle((passed, failure) -> new Checked<>(topic, ApiErrors.of(failure)));
    }

    private static <T, A> CompletionStage<List<A>> serve(
            List<Checked<T>> checked,
            Function<List<T>, CompletionStage<List<A>>> handler,
            BiFunction<T, ApiError, A> refusal) {
        var items = AuthorizedItems.of(checked, Checked::passes);
        return items.serve(
                allowed -> handler.apply(AuthorizedItems.each(allowed, Checked::topic)),
                List.of(),
                answers -> items.withRefusals(answers, refused -> refusal.apply(refused.topic(), refused.error())));
    }

    // The controller refuses a setting without a value.
    private static Map<String, String> overridesOf(CreateTopicsRequest.Topic topic) {
        Map<String, String> overrides = new HashMap<>();
        topic.configs()
                .forEach(setting -> overrides.put(setting.name(), Objects.requireNonNullElse(setting.value(), "")));
        return overrides;
    }
}
