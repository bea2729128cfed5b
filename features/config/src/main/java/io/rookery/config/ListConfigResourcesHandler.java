package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ListConfigResourcesRequest;
import io.rookery.protocol.message.ListConfigResourcesResponse;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Serves ListConfigResources, from the table of the types that have settings. */
record ListConfigResourcesHandler(ConfigResources resources, Executor workers)
        implements Handler<ListConfigResourcesRequest, ListConfigResourcesResponse> {
    // All that version 0 lists.
    private static final byte CLIENT_METRICS = 16;

    Route route() {
        return Route.of(Api.LIST_CONFIG_RESOURCES, ListConfigResourcesRequest.class)
                .needsOnCluster(AclOperation.DESCRIBE_CONFIGS, (request, error) -> refused(error.code()))
                .notAudited()
                .handledBy(this)
                .behindFeatureSwitch();
    }

    @Override
    public CompletionStage<ListConfigResourcesResponse> handle(Caller caller, ListConfigResourcesRequest request) {
        Set<Byte> wanted = caller.version() == 0 ? Set.of(CLIENT_METRICS) : Set.copyOf(request.resourceTypes());
        if (wanted.stream().anyMatch(id -> resources.typeOf(id).isEmpty())) {
            return completedFuture(refused(ErrorCode.UNSUPPORTED_VERSION));
        }
        return resources
                .context()
                .registry()
                .catchUp()
                .thenComposeAsync(
                        current -> Stages.all(resources.types().stream()
                                .filter(type -> wanted.isEmpty() || wanted.contains(type.id()))
                                .map(this::list)
                                .toList()),
                        workers)
                .handle((lists, failure) -> failure != null
                        ? refused(ApiErrors.of(failure).code())
                        : new ListConfigResourcesResponse(
                                0,
                                ErrorCode.NONE,
                                lists.stream().flatMap(List::stream).toList()));
    }

    private CompletionStage<List<ListConfigResourcesResponse.Resource>> list(ConfigResourceType type) {
        return type.names(resources.context().metadata().snapshot())
                .thenApply(names -> names.stream()
                        .map(name -> new ListConfigResourcesResponse.Resource(name, type.id()))
                        .toList());
    }

    private static ListConfigResourcesResponse refused(ErrorCode error) {
        return new ListConfigResourcesResponse(0, error, List.of());
    }
}
