package io.rookery.security.acl;

import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Deletes the ACLs that match any of the filters. Each is reported under the first filter that it matches. */
record DeleteAclsHandler(AclAuthorizer authorizer, Executor workers)
        implements Handler<DeleteAclsRequest, DeleteAclsResponse> {
    private record Deletion(ResourcePattern pattern, AclEntry entry, int filter, ApiError outcome) {}

    @Override
    public CompletionStage<DeleteAclsResponse> handle(Caller caller, DeleteAclsRequest request) {
        List<AclFilter> filters = request.filters().stream().map(AclFilter::of).toList();
        return CompletableFuture.supplyAsync(() -> candidates(filters), workers)
                .thenCompose(patterns -> Stages.all(patterns.stream()
                                .map(pattern -> delete(pattern, filters))
                                .toList())
                        .thenCompose(deletions ->
                                authorizer.refresh(patterns).thenApply(inForce -> answer(filters, deletions))));
    }

    private List<ResourcePattern> candidates(List<AclFilter> filters) {
        return Stream.concat(
                        filters.stream().flatMap(AclFilter::named),
                        authorizer.index().all().keySet().stream()
                                .filter(pattern -> filters.stream().anyMatch(filter -> filter.matches(pattern))))
                .distinct()
                .toList();
    }

    private CompletionStage<List<Deletion>> delete(ResourcePattern pattern, List<AclFilter> filters) {
        // Kept over all attempts: one whose answer was lost leaves the next nothing to find.
        Set<AclEntry> matched = new LinkedHashSet<>();
        Predicate<AclEntry> isDoomed = entry -> firstMatch(filters, pattern, entry) >= 0;
        return authorizer
                .store()
                .update(pattern, entries -> {
                    entries.stream().filter(isDoomed).forEach(matched::add);
                    entries.removeAll(matched);
                })
                .handle((stored, failure) -> {
                    if (failure != null) {
                        authorizer.index().all().getOrDefault(pattern, Set.of()).stream()
                                .filter(isDoomed)
                                .forEach(matched::add);
                    }
                    return matched.stream()
                            .map(entry -> new Deletion(
                                    pattern, entry, firstMatch(filters, pattern, entry), ApiErrors.of(failure)))
                            .toList();
                });
    }

    private static int firstMatch(List<AclFilter> filters, ResourcePattern pattern, AclEntry entry) {
        return IntStream.range(0, filters.size())
                .filter(at ->
                        filters.get(at).matches(pattern) && filters.get(at).matches(entry))
                .findFirst()
                .orElse(-1);
    }

    private static DeleteAclsResponse answer(List<AclFilter> filters, List<List<Deletion>> deletions) {
        List<DeleteAclsResponse.Result> results = filters.stream()
                .map(AclFilter::check)
                .map(error -> new DeleteAclsResponse.Result(error.code(), error.message(), new ArrayList<>()))
                .toList();
        deletions.stream()
                .flatMap(List::stream)
                .forEach(deletion ->
                        results.get(deletion.filter()).matchingAcls().add(describe(deletion)));
        return new DeleteAclsResponse(0, results);
    }

    private static DeleteAclsResponse.Match describe(Deletion deletion) {
        return new DeleteAclsResponse.Match(
                deletion.outcome().code(),
                deletion.outcome().message(),
                deletion.pattern().type().code(),
                deletion.pattern().name(),
                deletion.pattern().kind().code(),
                deletion.entry().principal(),
                deletion.entry().host(),
                deletion.entry().operation().code(),
                deletion.entry().permission().code());
    }
}
