package io.rookery.broker.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeClusterRequest;
import io.rookery.protocol.message.DescribeClusterResponse;
import java.util.concurrent.CompletionStage;

/** Tells a client the brokers and the controller. */
record DescribeClusterHandler(String clusterId, MetadataCache cache)
        implements Handler<DescribeClusterRequest, DescribeClusterResponse> {
    private static final byte BROKERS = 1;
    private static final byte KRAFT_CONTROLLERS = 2;

    Route route() {
        return Route.of(Api.DESCRIBE_CLUSTER, DescribeClusterRequest.class)
                .guardedBy((access, request, handler) ->
                        handler.apply(request).thenApply(response -> narrow(access, response)))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeClusterResponse> handle(Caller caller, DescribeClusterRequest request) {
        if (request.endpointType() != BROKERS) {
            return completedFuture(DescribeClusterResponse.builder()
                    .errorCode(
                            request.endpointType() == KRAFT_CONTROLLERS
                                    ? ErrorCode.MISMATCHED_ENDPOINT_TYPE
                                    : ErrorCode.UNSUPPORTED_ENDPOINT_TYPE)
                    .errorMessage(
                            "This is a broker's listener, and the cluster has no separate controllers. Use bootstrap.servers.")
                    .build());
        }
        ClusterSnapshot cluster = cache.snapshot();
        return completedFuture(DescribeClusterResponse.builder()
                .clusterId(clusterId)
                .controllerId(cluster.liveControllerId())
                .brokers(cluster.nodes(caller.listener()).stream()
                        .map(node -> new DescribeClusterResponse.Broker(
                                node.id(), node.host(), node.port(), node.rack(), false))
                        .toList())
                .clusterAuthorizedOperations(
                        AuthorizedOperations.onCluster(request.includeClusterAuthorizedOperations()))
                .build());
    }

    private static DescribeClusterResponse narrow(Access access, DescribeClusterResponse response) {
        return response.toBuilder()
                .clusterAuthorizedOperations(access.narrowOnCluster(response.clusterAuthorizedOperations()))
                .build();
    }
}
