package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.protocol.message.DescribeConfigsResponse.Config;
import io.rookery.protocol.message.DescribeConfigsResponse.Result;
import io.rookery.protocol.message.DescribeConfigsResponse.Synonym;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingDescription;
import io.rookery.settings.SettingSource;
import io.rookery.settings.SettingValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Serves DescribeConfigs. */
record DescribeConfigsHandler(ConfigResources resources, Executor workers)
        implements Handler<DescribeConfigsRequest, DescribeConfigsResponse> {
    // As many as the cluster may have partitions by default, so that a tool can ask for all of its topics at once.
    private static final long MAX_TOPICS = Math.max(40_000, Runtime.getRuntime().maxMemory() / 8192);
    // A topic is answered with dozens of settings, and a broker or its loggers with hundreds.
    private static final int TOPICS_PER_BROKER = 40;
    private static final int COST_OF_DETAILS = 4;
    private static final int RESOURCES_AT_ONCE = 1000;
    private static final ApiError TOO_MANY = new ApiError(
            ErrorCode.POLICY_VIOLATION,
            "One request may describe at most " + MAX_TOPICS
                    + " topics, or a quarter as many with synonyms or documentation. Split it, or raise the heap.");

    @Override
    public CompletionStage<DescribeConfigsResponse> handle(Caller caller, DescribeConfigsRequest request) {
        List<DescribeConfigsRequest.Resource> distinct =
                request.resources().stream().distinct().toList();
        int topicCost = request.includeSynonyms() || request.includeDocumentation() ? COST_OF_DETAILS : 1;
        long cost = distinct.stream()
                .mapToLong(asked -> resources.aclTypeOf(asked.resourceType()) == ResourceType.CLUSTER
                        ? TOPICS_PER_BROKER
                        : topicCost)
                .sum();
        if (cost > MAX_TOPICS) {
            return completedFuture(new DescribeConfigsResponse(
                    0,
                    distinct.stream()
                            .map(asked -> result(
                                    new ConfigResourceId(asked.resourceType(), asked.resourceName()),
                                    TOO_MANY,
                                    List.of()))
                            .toList()));
        }
        CompletionStage<BrokerSettings> latest = resources.latestSettings();
        // Most topics have most values in common, and a part at a time keeps the work in progress small.
        Map<Config, Config> shared = new ConcurrentHashMap<>();
        Function<SettingDescription, Config> toConfig =
                setting -> shared.computeIfAbsent(config(setting, request), Function.identity());
        List<Result> results = new ArrayList<>();
        CompletionStage<?> described = completedFuture(null);
        for (int from = 0; from < distinct.size(); from += RESOURCES_AT_ONCE) {
            var part = distinct.subList(from, Math.min(from + RESOURCES_AT_ONCE, distinct.size()));
            described = described
                    .thenCompose(earlier -> Stages.all(part.stream()
                            .map(asked -> describe(asked, latest, toConfig))
                            .toList()))
                    .thenAccept(results::addAll);
        }
        return described.thenApply(all -> new DescribeConfigsResponse(0, results));
    }

    private CompletionStage<Result> describe(
            DescribeConfigsRequest.Resource asked,
            CompletionStage<BrokerSettings> latest,
            Function<SettingDescription, Config> toConfig) {
        var id = new ConfigResourceId(asked.resourceType(), asked.resourceName());
        Set<String> keys = new HashSet<>(Objects.requireNonNullElse(asked.configurationKeys(), List.of()));
        return latest.thenComposeAsync(settings -> resources.find(id, settings).describe(), workers)
                .thenApplyAsync(
                        settings -> result(
                                id,
                                ApiError.NONE,
                                settings.stream()
                                        .filter(setting -> keys.isEmpty() || keys.contains(setting.name()))
                                        .map(toConfig)
                                        .toList()),
                        workers)
                .exceptionally(failure -> result(id, ApiErrors.of(failure), List.of()));
    }

    private static Result result(ConfigResourceId id, ApiError error, List<Config> configs) {
        return new Result(error.code(), error.message(), id.type(), id.name(), configs);
    }

    private static Config config(SettingDescription setting, DescribeConfigsRequest request) {
        List<SettingValue> synonyms = request.includeSynonyms() ? setting.synonyms() : List.of();
        return Config.builder()
                .name(setting.name())
                .value(setting.inForce().value())
                .readOnly(setting.readOnly())
                .isDefault(setting.inForce().source() == SettingSource.DEFAULT)
                .configSource(setting.inForce().source().id())
                .isSensitive(setting.sensitive())
                .synonyms(synonyms.stream()
                        .map(synonym -> new Synonym(
                                synonym.name(),
                                synonym.value(),
                                synonym.source().id()))
                        .toList())
                .configType(setting.type().id())
                .documentation(request.includeDocumentation() ? setting.documentation() : null)
                .build();
    }
}
