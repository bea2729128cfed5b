package io.rookery.routing.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Route;
import io.rookery.api.write.TopicWriter;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FetchRouteCursorsRequest;
import io.rookery.protocol.message.FetchRouteCursorsResponse;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.RouteKeys;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.delivery.LocateCopiesHandler;
import io.rookery.routing.delivery.RouteCounts;
import io.rookery.settings.TopicSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** Copies records along their topics' routes. It starts no work until a replica has a route, or a client adds one. */
public final class RouteModule implements BrokerModule {
    private final BrokerContext context;
    private final LogManager logs;
    private final ReplicaManager replicas;
    private final ProgressStore store;
    private final TopicWriter writer;
    private final RouteCounts counts = new RouteCounts();
    // The control lane owns it.
    private final Set<TopicPartition> routed = new HashSet<>();
    private volatile Optional<RouteHost> host = Optional.empty();

    public RouteModule(
            BrokerContext context, LogManager logs, ReplicaManager replicas, ProgressStore store, TopicWriter writer) {
        this.context = context;
        this.logs = logs;
        this.replicas = replicas;
        this.store = store;
        this.writer = writer;
    }

    @Override
    public List<Route> routes() {
        return List.of(
                new DescribeRoutesHandler(replicas.replicas(), () -> host).route(),
                new LocateCopiesHandler(context, replicas).route(),
                Route.of(Api.FETCH_ROUTE_CURSORS, FetchRouteCursorsRequest.class)
                        .needsOnCluster(
                                AclOperation.CLUSTER_ACTION,
                                (request, error) -> new FetchRouteCursorsResponse(error.code(), -1, List.of()))
                        .notAudited()
                        .handledBy((caller, request) -> cursorsFor(request.brokerId())));
    }

    @Override
    public List<TopicRule> topicRules() {
        return List.of(new RouteRule(
                context,
                replicas.replicas(),
                () -> new RouteSurvey(context, startedHost().peers())));
    }

    @Override
    public CompletionStage<?> start() {
        replicas.replicas().onAdded(this::deleteLeftovers);
        replicas.replicas().onPolicy(this::configure);
        return completedFuture(null);
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        host.ifPresent(present -> RouteMetrics.report(
                present.led(), counts, context.environment().clock().wallMillis(), sink));
    }

    @Override
    public void close() {
        host.ifPresent(RouteHost::close);
    }

    private void configure(Replica replica) {
        if (hasRoutes(replica)) {
            routed.add(replica.id());
            startedHost()
                    .configure(replica, RouteDefinition.allIn(replica.policy().settings(TopicSettings.class)));
        } else if (routed.remove(replica.id())) {
            startedHost().configure(replica, List.of());
        }
    }

    // A route may have been removed while this broker was down. Without the progress topic there has never been one.
    private void deleteLeftovers(Replica replica) {
        if (context.metadata().snapshot().topics().containsKey(InternalTopics.PROGRESS)
                && replica.log().endOffset() > 0
                && !hasRoutes(replica)) {
            startedHost().configure(replica, List.of());
        }
    }

    private CompletionStage<FetchRouteCursorsResponse> cursorsFor(int follower) {
        return host.map(present -> present.cursorsFor(follower))
                .orElseGet(() -> completedFuture(List.of()))
                .thenApply(cursors -> new FetchRouteCursorsResponse(
                        ErrorCode.NONE, context.environment().clock().wallMillis(), cursors));
    }

    private synchronized RouteHost startedHost() {
        RouteHost started =
                host.orElseGet(() -> new RouteHost(context, logs, replicas.reader(), store, writer, counts));
        host = Optional.of(started);
        return started;
    }

    private static boolean hasRoutes(Replica replica) {
        return RouteKeys.anyIn(
                replica.policy().settings(TopicSettings.class).overrides().keySet());
    }
}
