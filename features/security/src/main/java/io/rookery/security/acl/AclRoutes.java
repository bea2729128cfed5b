package io.rookery.security.acl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.router.Router;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;

/** The APIs that describe and change ACLs. Without an authorizer, they say so. */
public final class AclRoutes {
    private static final ErrorCode DISABLED = ErrorCode.SECURITY_DISABLED;
    private static final String NO_AUTHORIZER =
            "The broker has no authorizer. Set authorizer.class.name=kafka.security.authorizer.AclAuthorizer on every broker.";

    private AclRoutes() {}

    public static void addTo(Router router, AclAuthorizer authorizer, Executor workers) {
        router.add(Api.DESCRIBE_ACLS, DescribeAclsRequest.class, new DescribeAclsHandler(authorizer, workers));
        router.add(Api.CREATE_ACLS, CreateAclsRequest.class, new CreateAclsHandler(authorizer));
        router.add(Api.DELETE_ACLS, DeleteAclsRequest.class, new DeleteAclsHandler(authorizer, workers));
    }

    public static void addDisabledTo(Router router) {
        router.add(
                Api.DESCRIBE_ACLS,
                DescribeAclsRequest.class,
                (caller, request) -> completedFuture(new DescribeAclsResponse(0, DISABLED, NO_AUTHORIZER, List.of())));
        router.add(
                Api.CREATE_ACLS,
                CreateAclsRequest.class,
                (caller, request) -> completedFuture(refuse(request, new ApiError(DISABLED, NO_AUTHORIZER))));
        router.add(
                Api.DELETE_ACLS,
                DeleteAclsRequest.class,
                (caller, request) -> completedFuture(refuse(request, new ApiError(DISABLED, NO_AUTHORIZER))));
    }

    public static CreateAclsResponse refuse(CreateAclsRequest request, ApiError error) {
        var result = new CreateAclsResponse.Result(error.code(), error.message());
        return new CreateAclsResponse(0, Collections.nCopies(request.creations().size(), result));
    }

    public static DeleteAclsResponse refuse(DeleteAclsRequest request, ApiError error) {
        var result = new DeleteAclsResponse.Result(error.code(), error.message(), List.of());
        return new DeleteAclsResponse(0, Collections.nCopies(request.filters().size(), result));
    }
}
