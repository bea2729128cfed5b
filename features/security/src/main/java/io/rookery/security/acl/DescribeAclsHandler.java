package io.rookery.security.acl;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Lists the ACLs in force that match a filter. */
record DescribeAclsHandler(AclAuthorizer authorizer, Executor workers)
        implements Handler<DescribeAclsRequest, DescribeAclsResponse> {
    @Override
    public CompletionStage<DescribeAclsResponse> handle(Caller caller, DescribeAclsRequest request) {
        return CompletableFuture.supplyAsync(() -> describe(AclFilter.of(request)), workers);
    }

    private DescribeAclsResponse describe(AclFilter filter) {
        ApiError error = filter.check();
        return new DescribeAclsResponse(
                0,
                error.code(),
                error.message(),
                authorizer.index().all().entrySet().stream()
                        .filter(acls -> filter.matches(acls.getKey()))
                        .map(acls ->
                                describe(acls.getKey(), acls.getValue().stream().filter(filter::matches)))
                        .filter(resource -> !resource.acls().isEmpty())
                        .toList());
    }

    private static DescribeAclsResponse.Resource describe(ResourcePattern pattern, Stream<AclEntry> entries) {
        return new DescribeAclsResponse.Resource(
                pattern.type().code(),
                pattern.name(),
                pattern.kind().code(),
                entries.map(entry -> new DescribeAclsResponse.Entry(
                                entry.principal(),
                                entry.host(),
                                entry.operation().code(),
                                entry.permission().code()))
                        .toList());
    }
}
