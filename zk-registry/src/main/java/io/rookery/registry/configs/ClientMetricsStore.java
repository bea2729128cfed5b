package io.rookery.registry.configs;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.NoticeWatch;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;

/** The subscriptions to clients' metrics, by name. Their changes are announced like those of other settings. */
public record ClientMetricsStore(Registry registry) implements ZnodeCache.Source<String, Map<String, String>> {
    private static final String TYPE = "client-metrics";
    private static final String FOLDER = ZnodePaths.CONFIGS + "/" + TYPE;

    @Override
    public CompletionStage<?> watch(NoticeWatch.Listener<String> listener) {
        return new ConfigStore(registry).watch(TYPE, listener);
    }

    @Override
    public CompletionStage<List<String>> keys() {
        return registry.children(FOLDER);
    }

    @Override
    public CompletionStage<Optional<Map<String, String>>> read(String name) {
        var entity = new ConfigEntity(TYPE, name);
        return new ConfigStore(registry)
                .readAll(List.of(entity))
                .thenApply(found -> Optional.ofNullable(found.get(entity)).filter(configs -> !configs.isEmpty()));
    }

    /** As {@link ConfigWriter#update}. */
    public CompletionStage<?> update(String name, UnaryOperator<Map<String, String>> change) {
        return BatchWriter.unfenced(registry)
                .createMissing(List.of(FOLDER), "")
                .thenCompose(created -> new ConfigWriter(registry).update(new ConfigEntity(TYPE, name), change));
    }
}
