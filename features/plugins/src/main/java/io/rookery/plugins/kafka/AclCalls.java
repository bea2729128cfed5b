package io.rookery.plugins.kafka;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.plugins.host.PluginHost;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import io.rookery.runtime.Stages;
import io.rookery.settings.NamedPlugin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.Authorizer;

/** Puts the ACL requests to an authorizer that is a plug-in. Its methods block. */
record AclCalls(Authorizer authorizer, NamedPlugin plugin, PluginHost host) {
    DescribeAclsResponse describe(DescribeAclsRequest request) {
        try {
            AclBindingFilter filter = filterOf(new DeleteAclsRequest.Filter(
                    request.resourceTypeFilter(),
                    request.resourceNameFilter(),
                    request.patternTypeFilter(),
                    request.principalFilter(),
                    request.hostFilter(),
                    request.operation(),
                    request.permissionType()));
            Map<ResourcePattern, List<DescribeAclsResponse.Entry>> byPattern = new LinkedHashMap<>();
            for (AclBinding acl : authorizer.acls(filter)) {
                AccessControlEntry entry = acl.entry();
                byPattern
                        .computeIfAbsent(acl.pattern(), pattern -> new ArrayList<>())
                        .add(new DescribeAclsResponse.Entry(
                                entry.principal(),
                                entry.host(),
                                entry.operation().code(),
                                entry.permissionType().code()));
            }
            List<DescribeAclsResponse.Resource> resources = new ArrayList<>();
            byPattern.forEach((pattern, entries) -> resources.add(new DescribeAclsResponse.Resource(
                    pattern.resourceType().code(),
                    pattern.name(),
                    pattern.patternType().code(),
                    entries)));
            return new DescribeAclsResponse(0, ErrorCode.NONE, null, resources);
        } catch (Throwable failure) {
            ApiError error = errorOf(failure);
            return new DescribeAclsResponse(0, error.code(), error.message(), List.of());
        }
    }

    CompletionStage<CreateAclsResponse> create(
            PluginHost.Call<AuthorizableRequestContext> context, CreateAclsRequest request) {
        return inOneCall(
                        request.creations(),
                        AclCalls::bindingOf,
                        valid -> () -> authorizer.createAcls(context.run(), valid),
                        result -> creation(result.exception().map(this::errorOf).orElse(ApiError.NONE)),
                        AclCalls::creation)
                .thenApply(results -> new CreateAclsResponse(0, results));
    }

    CompletionStage<DeleteAclsResponse> delete(
            PluginHost.Call<AuthorizableRequestContext> context, DeleteAclsRequest request) {
        return inOneCall(
                        request.filters(),
                        AclCalls::filterOf,
                        valid -> () -> authorizer.deleteAcls(context.run(), valid),
                        this::deletion,
                        AclCalls::failedDeletion)
                .thenApply(results -> new DeleteAclsResponse(0, results));
    }

    /** Hands the valid items over together, and gives an answer for each item, in their order. */
    private <I, V, R, A> CompletionStage<List<A>> inOneCall(
            List<I> items,
            Function<I, V> validated,
            Function<List<V>, PluginHost.Call<List<? extends CompletionStage<R>>>> call,
            Function<R, A> answer,
            Function<ApiError, A> refusal) {
        List<V> valid = new ArrayList<>();
        List<CompletionStage<A>> answers = new ArrayList<>();
        var results = new CompletableFuture<List<? extends CompletionStage<R>>>();
        for (I item : items) {
            try {
                int index = valid.size();
                valid.add(validated.apply(item));
                answers.add(results.<R>thenCompose(all -> all.get(index))
                        .thenApply(answer)
                        .exceptionally(failure -> refusal.apply(errorOf(failure))));
            } catch (InvalidRequestException | IllegalArgumentException invalid) {
                answers.add(
                        completedFuture(refusal.apply(new ApiError(ErrorCode.INVALID_REQUEST, invalid.getMessage()))));
            }
        }
        try {
            results.complete(valid.isEmpty() ? List.of() : call.apply(valid).run());
        } catch (Throwable failure) {
            results.completeExceptionally(failure);
        }
        return Stages.all(answers);
    }

    private static CreateAclsResponse.Result creation(ApiError error) {
        return new CreateAclsResponse.Result(error.code(), error.message());
    }

    private DeleteAclsResponse.Result deletion(AclDeleteResult result) {
        return result.exception()
                .map(refusal -> failedDeletion(errorOf(refusal)))
                .orElseGet(() -> new DeleteAclsResponse.Result(
                        ErrorCode.NONE,
                        null,
                        result.aclBindingDeleteResults().stream()
                                .map(this::match)
                                .toList()));
    }

    private static DeleteAclsResponse.Result failedDeletion(ApiError error) {
        return new DeleteAclsResponse.Result(error.code(), error.message(), List.of());
    }

    private DeleteAclsResponse.Match match(AclDeleteResult.AclBindingDeleteResult deleted) {
        ApiError error = deleted.exception().map(this::errorOf).orElse(ApiError.NONE);
        ResourcePattern pattern = deleted.aclBinding().pattern();
        AccessControlEntry entry = deleted.aclBinding().entry();
        return new DeleteAclsResponse.Match(
                error.code(),
                error.message(),
                pattern.resourceType().code(),
                pattern.name(),
                pattern.patternType().code(),
                entry.principal(),
                entry.host(),
                entry.operation().code(),
                entry.permissionType().code());
    }

    private ApiError errorOf(Throwable failure) {
        return KafkaValues.errorOf(host, plugin, failure);
    }

    private static AclBinding bindingOf(CreateAclsRequest.Creation asked) {
        var binding = new AclBinding(
                new ResourcePattern(
                        ResourceType.fromCode(asked.resourceType()),
                        asked.resourceName(),
                        PatternType.fromCode(asked.resourcePatternType())),
                new AccessControlEntry(
                        asked.principal(),
                        asked.host(),
                        AclOperation.fromCode(asked.operation()),
                        AclPermissionType.fromCode(asked.permissionType())));
        boolean isOtherCluster = binding.pattern().resourceType() == ResourceType.CLUSTER
                && !asked.resourceName().equals(Resource.CLUSTER_NAME);
        if (binding.isUnknown() || asked.resourceName().isEmpty() || isOtherCluster) {
            throw new InvalidRequestException(
                    "An ACL needs known codes and a resource's name, which for the cluster is " + Resource.CLUSTER_NAME
                            + ".");
        }
        return binding;
    }

    private static AclBindingFilter filterOf(DeleteAclsRequest.Filter asked) {
        var filter = new AclBindingFilter(
                new ResourcePatternFilter(
                        ResourceType.fromCode(asked.resourceTypeFilter()),
                        asked.resourceNameFilter(),
                        PatternType.fromCode(asked.patternTypeFilter())),
                new AccessControlEntryFilter(
                        asked.principalFilter(),
                        asked.hostFilter(),
                        AclOperation.fromCode(asked.operation()),
                        AclPermissionType.fromCode(asked.permissionType())));
        if (filter.isUnknown()) {
            throw new InvalidRequestException(
                    "The filter has a code that names no resource type, pattern type, operation or permission.");
        }
        return filter;
    }
}
