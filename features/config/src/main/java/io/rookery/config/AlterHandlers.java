package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.AlterConfigsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves AlterConfigs and IncrementalAlterConfigs. Each resource is changed as a whole or not at all. */
record AlterHandlers(ConfigResources resources, Executor workers) {
    private static final Logger LOG = LoggerFactory.getLogger(AlterHandlers.class);

    /** The change is built late, so that a malformed one fails only its own resource. */
    private record Wanted(ConfigResourceId id, Supplier<ConfigChange> change) {}

    private record Outcome(ConfigResourceId id, ApiError error) {}

    CompletionStage<AlterConfigsResponse> replace(Caller caller, AlterConfigsRequest request) {
        List<Wanted> wanted = request.resources().stream()
                .map(asked ->
                        new Wanted(idOf(asked), () -> new ConfigChange(edits(asked), true, request.validateOnly())))
                .toList();
        return alter(caller, wanted, request.validateOnly(), AlterHandlers::replaceResult)
                .thenApply(results -> new AlterConfigsResponse(0, results));
    }

    CompletionStage<IncrementalAlterConfigsResponse> edit(Caller caller, IncrementalAlterConfigsRequest request) {
        List<Wanted> wanted = request.resources().stream()
                .map(asked ->
                        new Wanted(idOf(asked), () -> new ConfigChange(edits(asked), false, request.validateOnly())))
                .toList();
        return alter(caller, wanted, request.validateOnly(), AlterHandlers::editResult)
                .thenApply(results -> new IncrementalAlterConfigsResponse(0, results));
    }

    private <R> CompletionStage<List<R>> alter(
            Caller caller, List<Wanted> all, boolean validateOnly, BiFunction<ConfigResourceId, ApiError, R> result) {
        Map<ConfigResourceId, Long> mentions =
                all.stream().collect(Collectors.groupingBy(Wanted::id, Collectors.counting()));
        CompletionStage<BrokerSettings> latest = resources.latestSettings();
        return Stages.all(all.stream()
                        .map(wanted -> alter(caller, wanted, mentions.getOrDefault(wanted.id(), 0L) > 1, latest))
                        .toList())
                .thenApply(outcomes -> {
                    if (!validateOnly) {
                        log(outcomes);
                    }
                    return outcomes.stream()
                            .map(outcome -> result.apply(outcome.id(), outcome.error()))
                            .toList();
                });
    }

    private CompletionStage<Outcome> alter(
            Caller caller, Wanted wanted, boolean repeated, CompletionStage<BrokerSettings> latest) {
        if (repeated) {
            return completedFuture(new Outcome(
                    wanted.id(),
                    new ApiError(
                            ErrorCode.INVALID_REQUEST,
                            "The request names this resource twice. Put all its changes in one entry.")));
        }
        return latest.thenComposeAsync(
                        settings -> alter(
                                caller,
                                wanted.id(),
                                resources.find(wanted.id(), settings),
                                wanted.change().get()),
                        workers)
                .handle((done, failure) -> new Outcome(wanted.id(), ApiErrors.of(failure)));
    }

    /** A policy sees only what the broker would accept, as in Kafka. */
    private CompletionStage<Void> alter(
            Caller caller, ConfigResourceId id, ConfigResource resource, ConfigChange change) {
        if (resources.policy().isEmpty()) {
            return resource.alter(caller, change);
        }
        return resource.alter(caller, new ConfigChange(change.edits(), change.replacesAll(), true))
                .thenCompose(valid -> resources.policy().get().check(id.type(), id.name(), change))
                .thenComposeAsync(
                        passed -> change.validateOnly() ? completedFuture(null) : resource.alter(caller, change),
                        workers);
    }

    private void log(List<Outcome> outcomes) {
        List<ConfigResourceId> changed = outcomes.stream()
                .filter(outcome -> !outcome.error().isFailure())
                .map(Outcome::id)
                .toList();
        if (!changed.isEmpty()) {
            LOG.info(
                    "Changed the settings of {}{}",
                    resources
                            .typeOf(changed.get(0).type())
                            .orElseThrow()
                            .describe(changed.get(0).name()),
                    changed.size() == 1 ? "" : " and " + (changed.size() - 1) + " more");
        }
    }

    static ConfigResourceId idOf(AlterConfigsRequest.Resource asked) {
        return new ConfigResourceId(asked.resourceType(), asked.resourceName());
    }

    static ConfigResourceId idOf(IncrementalAlterConfigsRequest.Resource asked) {
        return new ConfigResourceId(asked.resourceType(), asked.resourceName());
    }

    static AlterConfigsResponse.Result replaceResult(ConfigResourceId id, ApiError error) {
        return new AlterConfigsResponse.Result(error.code(), error.message(), id.type(), id.name());
    }

    static IncrementalAlterConfigsResponse.Result editResult(ConfigResourceId id, ApiError error) {
        return new IncrementalAlterConfigsResponse.Result(error.code(), error.message(), id.type(), id.name());
    }

    private static List<ConfigEdit> edits(AlterConfigsRequest.Resource asked) {
        return asked.configs().stream()
                .map(config -> ConfigEdit.of(ConfigEdit.Kind.SET, config.name(), config.value()))
                .toList();
    }

    private static List<ConfigEdit> edits(IncrementalAlterConfigsRequest.Resource asked) {
        return asked.configs().stream()
                .map(config -> ConfigEdit.of(config.configOperation(), config.name(), config.value()))
                .toList();
    }
}
