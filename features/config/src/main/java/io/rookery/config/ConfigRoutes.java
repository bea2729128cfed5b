package io.rookery.config;

import static io.rookery.protocol.acl.AclOperation.ALTER_CONFIGS;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.rookery.protocol.acl.ResourceType.CLUSTER;

import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.AlterConfigsResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.runtime.Scheduler;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describing and changing settings. A value may be a secret, so the audit log gets few values. */
record ConfigRoutes(ConfigResources resources, Scheduler scheduler) {
    private static final byte DELETE_OPERATION = 1;

    private record AskedSetting(String key, @Nullable String value) {}

    List<Route> all() {
        // Checking a change may read a key store.
        var alter = new AlterHandlers(resources, scheduler.diskWorkers());
        return List.of(
                Route.of(Api.DESCRIBE_CONFIGS, DescribeConfigsRequest.class)
                        .guardedBy(this::authorize)
                        .notAudited()
                        .handledBy(new DescribeConfigsHandler(resources, scheduler.workers())),
                Route.of(Api.ALTER_CONFIGS, AlterConfigsRequest.class)
                        .guardedBy(this::authorize)
                        .auditedBy(this::audit)
                        .handledBy(alter::replace),
                Route.of(Api.INCREMENTAL_ALTER_CONFIGS, IncrementalAlterConfigsRequest.class)
                        .guardedBy(this::authorize)
                        .auditedBy(this::audit)
                        .handledBy(alter::edit),
                new ListConfigResourcesHandler(resources, scheduler.workers()).route());
    }

    private CompletionStage<DescribeConfigsResponse> authorize(
            Access access,
            DescribeConfigsRequest request,
            Function<DescribeConfigsRequest, CompletionStage<DescribeConfigsResponse>> handler) {
        return serveAllowed(
                        access,
                        DESCRIBE_CONFIGS,
                        request.resources(),
                        asked -> new ConfigResourceId(asked.resourceType(), asked.resourceName()),
                        allowed -> handler.apply(
                                        request.toBuilder().resources(allowed).build())
                                .thenApply(DescribeConfigsResponse::results),
                        (id, error) -> new DescribeConfigsResponse.Result(
                                error.code(), error.message(), id.type(), id.name(), List.of()))
                .thenApply(results -> new DescribeConfigsResponse(0, results));
    }

    private CompletionStage<AlterConfigsResponse> authorize(
            Access access,
            AlterConfigsRequest request,
            Function<AlterConfigsRequest, CompletionStage<AlterConfigsResponse>> handler) {
        return serveAllowed(
                        access,
                        ALTER_CONFIGS,
                        request.resources(),
                        AlterHandlers::idOf,
                        allowed -> handler.apply(
                                        request.toBuilder().resources(allowed).build())
                                .thenApply(AlterConfigsResponse::responses),
                        AlterHandlers::replaceResult)
                .thenApply(results -> new AlterConfigsResponse(0, results));
    }

    private CompletionStage<IncrementalAlterConfigsResponse> authorize(
            Access access,
            IncrementalAlterConfigsRequest request,
            Function<IncrementalAlterConfigsRequest, CompletionStage<IncrementalAlterConfigsResponse>> handler) {
        return serveAllowed(
                        access,
                        ALTER_CONFIGS,
                        request.resources(),
                        AlterHandlers::idOf,
                        allowed -> handler.apply(
                                        request.toBuilder().resources(allowed).build())
                                .thenApply(IncrementalAlterConfigsResponse::responses),
                        AlterHandlers::editResult)
                .thenApply(results -> new IncrementalAlterConfigsResponse(0, results));
    }

    /** The results for the resources on which the operation is allowed, and then a refusal for each of the others. */
    private <T, R> CompletionStage<List<R>> serveAllowed(
            Access access,
            AclOperation operation,
            List<T> asked,
            Function<T, ConfigResourceId> idOf,
            Function<List<T>, CompletionStage<List<R>>> handler,
            BiFunction<ConfigResourceId, ApiError, R> result) {
        var items = AuthorizedItems.of(asked, item -> allows(access, operation, idOf.apply(item)));
        return items.serve(
                handler,
                List.of(),
                results -> items.withRefusals(
                        results,
                        idOf.andThen(
                                id -> result.apply(id, access.refusal(operation, resources.aclTypeOf(id.type()))))));
    }

    private boolean allows(Access access, AclOperation operation, ConfigResourceId id) {
        ResourceType aclType = resources.aclTypeOf(id.type());
        return aclType == CLUSTER ? access.allowsOnCluster(operation) : access.allows(operation, aclType, id.name());
    }

    private Stream<AuditEntry> audit(AlterConfigsRequest request, AlterConfigsResponse response) {
        var asked = AuditEntry.index(request.resources(), AlterHandlers::idOf);
        return request.validateOnly()
                ? Stream.empty()
                : response.responses().stream()
                        .flatMap(result -> entries(
                                new ConfigResourceId(result.resourceType(), result.resourceName()),
                                result.errorCode(),
                                asked,
                                item -> item.configs().stream()
                                        .map(config -> new AskedSetting(config.name(), config.value()))));
    }

    private Stream<AuditEntry> audit(IncrementalAlterConfigsRequest request, IncrementalAlterConfigsResponse response) {
        var asked = AuditEntry.index(request.resources(), AlterHandlers::idOf);
        return request.validateOnly()
                ? Stream.empty()
                : response.responses().stream()
                        .flatMap(result -> entries(
                                new ConfigResourceId(result.resourceType(), result.resourceName()),
                                result.errorCode(),
                                asked,
                                item -> item.configs().stream()
                                        .map(config -> new AskedSetting(
                                                config.name(),
                                                config.configOperation() == DELETE_OPERATION
                                                        ? null
                                                        : config.value()))));
    }

    /** One for each key, since a long list would be cut short. */
    private <T> Stream<AuditEntry> entries(
            ConfigResourceId id,
            ErrorCode outcome,
            Map<ConfigResourceId, T> asked,
            Function<T, Stream<AskedSetting>> settingsOf) {
        List<AskedSetting> settings =
                Stream.ofNullable(asked.get(id)).flatMap(settingsOf).toList();
        String label =
                resources.typeOf(id.type()).map(ConfigResourceType::label).orElse("resource");
        return (settings.isEmpty() ? List.of(new AskedSetting("", null)) : settings)
                .stream()
                        .map(setting -> setting.value() != null && TopicSettings.isAuditedWithValue(setting.key())
                                ? AuditEntry.of(
                                        outcome, label, id.name(), "key", setting.key(), "value", setting.value())
                                : AuditEntry.of(outcome, label, id.name(), "key", setting.key()));
    }
}
