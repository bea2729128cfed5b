package io.rookery.security.acl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Coded;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.registry.acls.AclStore;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Stores new ACLs, with one write for each pattern. They are in force on this broker when it answers. */
record CreateAclsHandler(AclAuthorizer authorizer) implements Handler<CreateAclsRequest, CreateAclsResponse> {
    @Override
    public CompletionStage<CreateAclsResponse> handle(Caller caller, CreateAclsRequest request) {
        Map<ResourcePattern, Addition> additions = new LinkedHashMap<>();
        List<CompletionStage<ApiError>> outcomes = new ArrayList<>();
        for (CreateAclsRequest.Creation creation : request.creations()) {
            try {
                AclEntry entry = entry(creation);
                Addition addition = additions.computeIfAbsent(
                        pattern(creation), pattern -> new Addition(new ArrayList<>(), new CompletableFuture<>()));
                addition.entries().add(entry);
                outcomes.add(addition.outcome());
            } catch (ApiException invalid) {
                outcomes.add(completedFuture(invalid.error()));
            }
        }
        additions.forEach((pattern, addition) -> authorizer
                .store()
                .update(pattern, entries -> entries.addAll(addition.entries()))
                .whenComplete((stored, failure) -> addition.outcome().complete(ApiErrors.of(failure))));
        return Stages.all(outcomes)
                .thenCompose(errors -> authorizer
                        .refresh(List.copyOf(additions.keySet()))
                        .thenApply(inForce -> new CreateAclsResponse(
                                0,
                                errors.stream()
                                        .map(error -> new CreateAclsResponse.Result(error.code(), error.message()))
                                        .toList())));
    }

    private record Addition(List<AclEntry> entries, CompletableFuture<ApiError> outcome) {}

    private static ResourcePattern pattern(CreateAclsRequest.Creation creation) {
        ResourceType type = one(ResourceType.values(), creation.resourceType(), "resource type");
        String name = creation.resourceName();
        if (type == ResourceType.CLUSTER && !name.equals(ResourceType.CLUSTER_NAME)) {
            throw invalid(
                    "The cluster's name is always " + ResourceType.CLUSTER_NAME + ", not " + Quoting.quote(name) + ".");
        }
        if (!AclStore.canStore(name)) {
            throw invalid(
                    "ZooKeeper cannot hold the name " + Quoting.quote(name)
                            + ". It must not be empty, . or .., nor have a slash, a control character or an emoji. A prefixed ACL can cover it.");
        }
        return new ResourcePattern(
                type, one(PatternType.values(), creation.resourcePatternType(), "pattern type"), name);
    }

    private static AclEntry entry(CreateAclsRequest.Creation creation) {
        if (creation.principal().indexOf(':') < 1) {
            throw invalid(
                    "The principal " + Quoting.quote(creation.principal()) + " has no type. Write it as User:NAME.");
        }
        return new AclEntry(
                creation.principal(),
                creation.host(),
                one(AclOperation.values(), creation.operation(), "operation"),
                one(Permission.values(), creation.permissionType(), "permission"));
    }

    private static <T extends Coded> T one(T[] constants, byte code, String what) {
        return Coded.find(constants, code)
                .orElseThrow(() -> invalid("The code %d names no single %s. Use one of %s."
                        .formatted(code, what, Arrays.toString(constants))));
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_REQUEST, message);
    }
}
