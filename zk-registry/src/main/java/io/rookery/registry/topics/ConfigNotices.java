package io.rookery.registry.topics;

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

/** Follows {@code /config/changes}, and passes on the notices that name a topic. */
final class ConfigNotices {
    private static final String TOPIC_PREFIX = "topics/";

    private final Registry registry;
    private final TopicConfigStore.Listener listener;
    private volatile @Nullable Set<String> seen;
    private final AtomicBoolean sessionLost = new AtomicBoolean();

    ConfigNotices(Registry registry, TopicConfigStore.Listener listener) {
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
        List<Optional<String>> entities = notices.stream()
                .map(notice -> notice.flatMap(ConfigNotices::entity))
                .toList();
        if (entities.contains(Optional.<String>empty())) {
            listener.anyMayHaveChanged();
            return;
        }
        List<String> topics = entities.stream()
                .flatMap(Optional::stream)
                .filter(entity -> entity.startsWith(TOPIC_PREFIX))
                .map(entity -> entity.substring(TOPIC_PREFIX.length()))
                .distinct()
                .toList();
        if (!topics.isEmpty()) {
            listener.changed(topics);
        }
    }

    private static Optional<String> entity(Znode notice) {
        try {
            return Optional.of(Json.parse(notice, ConfigNotices::entityPath));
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
