package io.rookery.broker.router;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Caller;
import io.rookery.api.route.ClientSoftware;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.registry.cluster.FeatureSwitch;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** Advertises exactly those of Kafka's APIs that are served. Not every client can read a list with keys that it does not know. */
record ApiVersionsHandler(Collection<Route> routes, FeatureState features, BiPredicate<String, Integer> isThisBroker)
        implements Handler<ApiVersionsRequest, ApiVersionsResponse> {
    private static final int FIRST_VERSION_WITH_SOFTWARE = 3;
    private static final int NO_NODE = -1;
    private static final Pattern SOFTWARE = Pattern.compile("[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?");

    Route route() {
        return Route.of(Api.API_VERSIONS, ApiVersionsRequest.class)
                .openToAll()
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<ApiVersionsResponse> handle(Caller caller, ApiVersionsRequest request) {
        var response = ApiVersionsResponse.builder();
        FeatureSwitch state = features.state();
        if (!Api.API_VERSIONS.has(caller.version())) {
            response.errorCode(ErrorCode.UNSUPPORTED_VERSION).apiKeys(List.of(range(route(), state)));
        } else if (caller.version() >= FIRST_VERSION_WITH_SOFTWARE && !namesItsSoftware(request)) {
            response.errorCode(ErrorCode.INVALID_REQUEST);
        } else if ((request.clusterId() == null) != (request.nodeId() == NO_NODE)) {
            response.errorCode(ErrorCode.INVALID_REQUEST);
        } else if (request.clusterId() != null && !isThisBroker.test(request.clusterId(), request.nodeId())) {
            // The address has passed to another broker since the client learned it.
            response.errorCode(ErrorCode.REBOOTSTRAP_REQUIRED);
        } else {
            if (caller.version() >= FIRST_VERSION_WITH_SOFTWARE) {
                caller.connection()
                        .state(
                                ClientSoftware.class,
                                () -> new ClientSoftware(
                                        request.clientSoftwareName(), request.clientSoftwareVersion()));
            }
            response.apiKeys(routes.stream()
                    .filter(route -> route.api().isKafkas())
                    .map(route -> range(route, state))
                    .filter(range -> range.maxVersion() >= range.minVersion())
                    .toList());
            addFeatures(response, state);
            response.ownApiKeys(routes.stream()
                    .map(Route::api)
                    .filter(api -> request.withOwnApis() && !api.isKafkas())
                    .map(Api::key)
                    .toList());
        }
        return completedFuture(response.build());
    }

    /** A producer takes up transaction version 2 when it sees it finalized in a higher epoch than it has seen. */
    private static void addFeatures(ApiVersionsResponse.Builder response, FeatureSwitch state) {
        response.finalizedFeaturesEpoch(state.epoch());
        if (state.enabled()) {
            response.supportedFeatures(FeatureState.FLAGS.entrySet().stream()
                            .map(flag -> new ApiVersionsResponse.SupportedFeature(
                                    flag.getKey(), flag.getValue(), flag.getValue()))
                            .toList())
                    .finalizedFeatures(FeatureState.FLAGS.entrySet().stream()
                            .map(flag -> new ApiVersionsResponse.FinalizedFeature(
                                    flag.getKey(), flag.getValue(), flag.getValue()))
                            .toList());
        }
    }

    private static boolean namesItsSoftware(ApiVersionsRequest request) {
        return SOFTWARE.matcher(request.clientSoftwareName()).matches()
                && SOFTWARE.matcher(request.clientSoftwareVersion()).matches();
    }

    private static ApiVersionsResponse.ApiRange range(Route route, FeatureSwitch state) {
        return new ApiVersionsResponse.ApiRange(
                route.api().key(), route.api().minVersion(), (short) route.maxVersion(state.enabled()));
    }
}
