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
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Describing and changing settings. A value may be a secret, so the audit log gets only the keys. */
record ConfigRoutes(ConfigResources resources, Scheduler scheduler) {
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
                        .handledBy((caller, request) -> alter.replace(request)),
                Route.of(Api.INCREMENTAL_ALTER_CONFIGS, IncrementalAlterConfigsRequest.class)
                        .guardedBy(this::authorize)
                        .auditedBy(this::audit)
                        .handledBy((caller, request) -> alter.edit(request)));
    }

    private CompletionStage<DescribeConfigsResponse> authorize(
            Access access,
            DescribeConfigsRequest request,
            Function<DescribeConfigsRequest, CompletionStage<DescribeConfigsResponse>> handler) {
        var items = AuthorizedItems.of(
                request.resources(),
                asked -> allows(access, DESCRIBE_CONFIGS, asked.resourceType(), asked.resourceName()));
        return items.serve(
                allowed -> handler.apply(request.toBuilder().resources(allowed).build()),
                DescribeConfigsResponse.DEFAULT,
                response -> new DescribeConfigsResponse(
                        0,
                        items.withRefusals(
                                response.results(),
                                asked -> new DescribeConfigsResponse.Result(
                                        refusal(access, DESCRIBE_CONFIGS, asked.resourceType())
                                                .code(),
                                        refusal(access, DESCRIBE_CONFIGS, asked.resourceType())
                                                .message(),
                                        asked.resourceType(),
                                        asked.resourceName(),
                                        List.of()))));
    }

    private CompletionStage<AlterConfigsResponse> authorize(
            Access access,
            AlterConfigsRequest request,
            Function<AlterConfigsRequest, CompletionStage<AlterConfigsResponse>> handler) {
        var items = AuthorizedItems.of(
                request.resources(),
                asked -> allows(access, ALTER_CONFIGS, asked.resourceType(), asked.resourceName()));
        return items.serve(
                allowed -> handler.apply(request.toBuilder().resources(allowed).build()),
                AlterConfigsResponse.DEFAULT,
                response -> new AlterConfigsResponse(
                        0,
                        items.withRefusals(
                                response.responses(),
                                asked -> new AlterConfigsResponse.Result(
                                        refusal(access, ALTER_CONFIGS, asked.resourceType())
                                                .code(),
                                        refusal(access, ALTER_CONFIGS, asked.resourceType())
                                                .message(),
                                        asked.resourceType(),
                                        asked.resourceName()))));
    }

    private CompletionStage<IncrementalAlterConfigsResponse> authorize(
            Access access,
            IncrementalAlterConfigsRequest request,
            Function<IncrementalAlterConfigsRequest, CompletionStage<IncrementalAlterConfigsResponse>> handler) {
        var items = AuthorizedItems.of(
                request.resources(),
                asked -> allows(access, ALTER_CONFIGS, asked.resourceType(), asked.resourceName()));
        return items.serve(
                allowed -> handler.apply(request.toBuilder().resources(allowed).build()),
                IncrementalAlterConfigsResponse.DEFAULT,
                response -> new IncrementalAlterConfigsResponse(
                        0,
                        items.withRefusals(
                                response.responses(),
                                asked -> new IncrementalAlterConfigsResponse.Result(
                                        refusal(access, ALTER_CONFIGS, asked.resourceType())
                                                .code(),
                                        refusal(access, ALTER_CONFIGS, asked.resourceType())
                                                .message(),
                                        asked.resourceType(),
                                        asked.resourceName()))));
    }

    private boolean allows(Access access, AclOperation operation, byte type, String name) {
        ResourceType aclType = resources.aclTypeOf(type);
        return aclType == CLUSTER ? access.allowsOnCluster(operation) : access.allows(operation, aclType, name);
    }

    private ApiError refusal(Access access, AclOperation operation, byte type) {
        return access.refusal(operation, resources.aclTypeOf(type));
    }

    private Stream<AuditEntry> audit(AlterConfigsRequest request, AlterConfigsResponse response) {
        var asked = AuditEntry.index(
                request.resources(), item -> new ConfigResourceId(item.resourceType(), item.resourceName()));
        return response.responses().stream()
                .filter(result -> !request.validateOnly())
                .flatMap(result -> {
                    var id = new ConfigResourceId(result.resourceType(), result.resourceName());
                    var configs = asked.getOrDefault(id, AlterConfigsRequest.Resource.DEFAULT)
                            .configs();
                    return entries(
                            id,
                            result.errorCode(),
                            configs.stream()
                                    .map(AlterConfigsRequest.Config::name)
                                    .toList());
                });
    }

    private Stream<AuditEntry> audit(IncrementalAlterConfigsRequest request, IncrementalAlterConfigsResponse response) {
        var asked = AuditEntry.index(
                request.resources(), item -> new ConfigResourceId(item.resourceType(), item.resourceName()));
        return response.responses().stream()
                .filter(result -> !request.validateOnly())
                .flatMap(result -> {
                    var id = new ConfigResourceId(result.resourceType(), result.resourceName());
                    var configs = asked.getOrDefault(id, IncrementalAlterConfigsRequest.Resource.DEFAULT)
                            .configs();
                    return entries(
                            id,
                            result.errorCode(),
                            configs.stream()
                                    .map(IncrementalAlterConfigsRequest.Config::name)
                                    .toList());
                });
    }

    /** One for each key, since a long list would be cut short. */
    private Stream<AuditEntry> entries(ConfigResourceId id, ErrorCode outcome, List<String> keys) {
        String label =
                resources.typeOf(id.type()).map(ConfigResourceType::label).orElse("resource");
        return (keys.isEmpty() ? List.of("") : keys)
                .stream().map(key -> AuditEntry.of(outcome, label, id.name(), "key", key));
    }
}
