package io.rookery.routing.route;

import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.delivery.DeliveryContext;
import io.rookery.routing.delivery.RouteLeader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A replica whose topic has routes. The lane makes all calls but {@link #changed}. */
final class RoutedReplica implements ReplicaWatcher {
    private final DeliveryContext context;
    private final Replica replica;
    private final TimerDirectories directories;
    private final Runnable onRemoved;
    private final Map<Uuid, HostedRoute> routes = new LinkedHashMap<>();
    private final AtomicBoolean isWakePending = new AtomicBoolean();

    RoutedReplica(DeliveryContext context, Replica replica, TimerDirectories directories, Runnable onRemoved) {
        this.context = context;
        this.replica = replica;
        this.directories = directories;
        this.onRemoved = onRemoved;
        replica.watch(this);
    }

    Replica replica() {
        return replica;
    }

    Collection<HostedRoute> routes() {
        return routes.values();
    }

    Optional<HostedRoute> route(Uuid id) {
        return Optional.ofNullable(routes.get(id));
    }

    List<Integer> brokers() {
        return context.broker()
                .metadata()
                .snapshot()
                .partition(replica.id())
                .map(PartitionMetadata::replicas)
                .orElse(List.of());
    }

    void redefine(List<RouteDefinition> latest) {
        List<Uuid> ids = latest.stream().map(RouteDefinition::id).toList();
        List<HostedRoute> removed = routes.values().stream()
                .filter(hosted -> !ids.contains(hosted.route().id()))
                .toList();
        for (HostedRoute hosted : removed) {
            routes.remove(hosted.route().id());
            hosted.close();
            if (replica.isLeader()) {
                RouteLeader.forget(context, replica, hosted.route());
            }
        }
        if (!removed.isEmpty() || routes.isEmpty()) {
            directories.deleteOthers(replica.id(), ids);
        }
        for (RouteDefinition route : latest) {
            HostedRoute known = routes.get(route.id());
            if (known != null) {
                known.redefine(route);
            } else {
                directories
                        .filesOf(replica.id(), route.id())
                        .ifPresent(files -> routes.put(
                                route.id(), new HostedRoute(context, replica, route, files, directories.threads())));
            }
        }
    }

    @Override
    public void changed(Change change) {
        // A follower's timers go by its leader's cursor, and not by each fetch.
        boolean matters = change == Change.ROLE
                || (replica.isLeader() && (change == Change.HIGH_WATERMARK || change == Change.START_OFFSET));
        if (matters && isWakePending.compareAndSet(false, true)) {
            context.lane().execute(() -> {
                isWakePending.set(false);
                wake();
            });
        }
    }

    void wake() {
        if (replica.isRemoved()) {
            onRemoved.run();
        } else {
            routes.values().forEach(HostedRoute::wake);
        }
    }

    void close() {
        replica.unwatch(this);
        routes.values().forEach(HostedRoute::close);
        routes.clear();
    }
}
