package io.rookery.security.acl;

import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.plugin.PluginAuthorizer;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Coded;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describing and changing ACLs. Without an authorizer, the answers say so. */
public record AclRoutes(Optional<AclAuthorizer> authorizer, Optional<PluginAuthorizer> plugin, Executor workers) {
    private static final ApiError NO_AUTHORIZER = new ApiError(
            ErrorCode.SECURITY_DISABLED,
            "The broker has no authorizer. Set authorizer.class.name=kafka.security.authorizer.AclAuthorizer on every broker.");

    public List<Route> all() {
        return List.of(
                Route.of(Api.DESCRIBE_ACLS, DescribeAclsRequest.class)
                        .needsOnCluster(DESCRIBE, AclRoutes::refuseDescription)
                        .notAudited()
                        .handledBy(ifEnabled(
                                acls -> new DescribeAclsHandler(acls, workers),
                                outside -> outside::describeAcls,
                                AclRoutes::refuseDescription)),
                Route.of(Api.CREATE_ACLS, CreateAclsRequest.class)
                        .needsOnCluster(ALTER, AclRoutes::refuseCreation)
                        .auditedBy(AclRoutes::createdAcls)
                        .handledBy(ifEnabled(
                                CreateAclsHandler::new, outside -> outside::createAcls, AclRoutes::refuseCreation)),
                Route.of(Api.DELETE_ACLS, DeleteAclsRequest.class)
                        .needsOnCluster(ALTER, AclRoutes::refuseDeletion)
                        .auditedBy((request, response) -> deletedAcls(response))
                        .handledBy(ifEnabled(
                                acls -> new DeleteAclsHandler(acls, workers),
                                outside -> outside::deleteAcls,
                                AclRoutes::refuseDeletion)));
    }

    private <Q, R> Handler<Q, R> ifEnabled(
            Function<AclAuthorizer, Handler<Q, R>> handler,
            Function<PluginAuthorizer, Handler<Q, R>> pluginHandler,
            BiFunction<Q, ApiError, R> refusal) {
        return authorizer
                .map(handler)
                .or(() -> plugin.map(pluginHandler))
                .orElse((caller, request) -> completedFuture(refusal.apply(request, NO_AUTHORIZER)));
    }

    private static DescribeAclsResponse refuseDescription(DescribeAclsRequest request, ApiError error) {
        return new DescribeAclsResponse(0, error.code(), error.message(), List.of());
    }

    static CreateAclsResponse refuseCreation(CreateAclsRequest request, ApiError error) {
        var result = new CreateAclsResponse.Result(error.code(), error.message());
        return new CreateAclsResponse(0, Collections.nCopies(request.creations().size(), result));
    }

    static DeleteAclsResponse refuseDeletion(DeleteAclsRequest request, ApiError error) {
        var result = new DeleteAclsResponse.Result(error.code(), error.message(), List.of());
        return new DeleteAclsResponse(0, Collections.nCopies(request.filters().size(), result));
    }

    /** The answer is in the request's order. */
    private static Stream<AuditEntry> createdAcls(CreateAclsRequest request, CreateAclsResponse response) {
        return IntStream.range(0, request.creations().size()).mapToObj(at -> {
            var asked = request.creations().get(at);
            return acl(new DeleteAclsResponse.Match(
                    response.results().get(at).errorCode(),
                    null,
                    asked.resourceType(),
                    asked.resourceName(),
                    asked.resourcePatternType(),
                    asked.principal(),
                    asked.host(),
                    asked.operation(),
                    asked.permissionType()));
        });
    }

    private static Stream<AuditEntry> deletedAcls(DeleteAclsResponse response) {
        return response.filterResults().stream()
                .flatMap(result -> result.matchingAcls().stream())
                .map(AclRoutes::acl);
    }

    private static AuditEntry acl(DeleteAclsResponse.Match acl) {
        return AuditEntry.of(
                acl.errorCode(),
                "permission",
                word(Permission.values(), acl.permissionType()),
                "to",
                acl.principal(),
                "from",
                acl.host(),
                "operation",
                word(AclOperation.values(), acl.operation()),
                "resource",
                word(ResourceType.values(), acl.resourceType()),
                "pattern",
                word(PatternType.values(), acl.patternType()),
                "name",
                acl.resourceName());
    }

    private static String word(Coded[] constants, byte code) {
        return Coded.find(constants, code).map(Object::toString).orElse(String.valueOf(code));
    }
}
