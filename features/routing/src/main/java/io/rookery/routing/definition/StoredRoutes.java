package io.rookery.routing.definition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Uuid;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** The routes as ZooKeeper has them, for decisions that a broker's own view may be too old or too narrow for. */
public record StoredRoutes(ConfigStore configs) {
    /** False also if the topic's settings are missing, which proves nothing. */
    public CompletionStage<Boolean> isRemoved(String source, RouteDefinition route) {
        return configs.readStored(ConfigEntity.topic(source))
                .thenApply(stored ->
                        stored.filter(settings -> !has(settings, route)).isPresent());
    }

    public CompletionStage<Boolean> exists(String source, RouteDefinition route) {
        return configs.readStored(ConfigEntity.topic(source))
                .thenApply(stored ->
                        stored.filter(settings -> has(settings, route)).isPresent());
    }

    /** The topics, from the source and back to it, through which a route to the target would loop. */
    public CompletionStage<Optional<List<String>>> findLoop(String source, String target) {
        return search(source, List.of(List.of(source, target)), new HashSet<>(Set.of(target)));
    }

    private CompletionStage<Optional<List<String>>> search(String source, List<List<String>> paths, Set<String> seen) {
        Optional<List<String>> loop =
                paths.stream().filter(path -> last(path).equals(source)).findFirst();
        if (loop.isPresent() || paths.isEmpty()) {
            return completedFuture(loop);
        }
        return configs.readAll(paths.stream()
                        .map(path -> ConfigEntity.topic(last(path)))
                        .toList())
                .thenCompose(stored -> {
                    List<List<String>> longer = new ArrayList<>();
                    for (List<String> path : paths) {
                        stored.getOrDefault(ConfigEntity.topic(last(path)), Map.of())
                                .forEach((key, target) -> {
                                    if (RouteSettings.TO.memberIn(key).isPresent() && seen.add(target)) {
                                        longer.add(Stream.concat(path.stream(), Stream.of(target))
                                                .toList());
                                    }
                                });
                    }
                    return search(source, longer, seen);
                });
    }

    private static boolean has(Map<String, String> settings, RouteDefinition route) {
        Optional<Uuid> id = RouteStart.parse(settings.getOrDefault(RouteSettings.START.keyOf(route.name()), ""))
                .map(RouteStart::routeId);
        return id.equals(Optional.of(route.id()));
    }

    private static String last(List<String> path) {
        return path.get(path.size() - 1);
    }
}
