package io.rookery.registry.configs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.registry.Json;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.Subscription;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Follows {@code /config/changes}, and passes on the entities that new notices name. */
final class NoticeWatch {
    private final Registry registry;
    private final ConfigStore.Listener listener;
    private volatile @Nullable Set<String> seen;
    private final AtomicBoolean sessionLost = new AtomicBoolean();

    NoticeWatch(Registry registry, ConfigStore.Listener listener) {
        this.registry = registry;
        this.listener = listener;
    }

    CompletionStage<Subscription> start() {
        Subscription sessions = registry.onSessionExpired(() -> sessionLost.set(true));
        return new StandingWatch(registry, this::look).start().thenApply(watch -> () -> {
            sessions.cancel();
            watch.cancel();
        });
    }

    private CompletionStage<Void> look(Runnable watch) {
        return registry.children(ZnodePaths.CONFIG_CHANGES, watch).thenCompose(names -> {
            Set<String> earlier = seen;
            seen = new HashSet<>(names);
            if (sessionLost.getAndSet(false)) {
                listener.anyMayHaveChanged();
            } else if (earlier != null) {
                return Stages.all(names.stream()
                                .filter(name -> !earlier.contains(name))
                                .map(name -> registry.read(ZnodePaths.CONFIG_CHANGES + "/" + name))
                                .toList())
                        .thenAccept(this::deliver);
            }
            return completedFuture(null);
        });
    }

    private void deliver(List<Optional<Znode>> notices) {
        List<Optional<ConfigEntity>> entities = notices.stream()
                .map(notice -> notice.flatMap(NoticeWatch::entity))
                .toList();
        if (entities.contains(Optional.<ConfigEntity>empty())) {
            listener.anyMayHaveChanged();
        } else if (!entities.isEmpty()) {
            listener.changed(
                    entities.stream().flatMap(Optional::stream).distinct().toList());
        }
    }

    private static Optional<ConfigEntity> entity(Znode notice) {
        try {
            String[] parts = Json.parse(notice, NoticeWatch::entityPath).split("/", 2);
            return parts.length == 2 ? Optional.of(new ConfigEntity(parts[0], parts[1])) : Optional.empty();
        } catch (MalformedZnodeException unreadable) {
            return Optional.empty();
        }
    }

    private static String entityPath(JsonNode json) {
        return json.has("entity_path")
                ? json.path("entity_path").asText()
                : json.required("entity_type").asText() + "/"
                        + json.required("entity_name").asText();
    }
}
