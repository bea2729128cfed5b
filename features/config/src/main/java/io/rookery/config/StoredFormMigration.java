package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.configs.ConfigWriter;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import io.rookery.settings.StoredForm;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Respells stored settings in their {@link StoredForm}, so that Kafka can take the cluster back. No meaning changes. */
record StoredFormMigration(Registry registry) {
    private static final Logger LOG = LoggerFactory.getLogger(StoredFormMigration.class);

    /** Nothing waits for it, since Rookery reads either spelling. Every start runs it, so the last of an upgrade sees all. */
    public void start() {
        var store = new ConfigStore(registry);
        new TopicStore(registry)
                .readNames(null)
                .thenCombine(store.brokers(), StoredFormMigration::entities)
                .thenCompose(store::readAll)
                .thenCompose(stored -> Stages.all(stored.entrySet().stream()
                        .map(entry -> respell(entry.getKey(), entry.getValue()))
                        .toList()))
                .exceptionally(failure -> {
                    LOG.warn(
                            "Could not check the spelling of the stored settings, which the next start does: {}",
                            Stages.cause(failure).getMessage());
                    return List.of();
                });
    }

    private static List<ConfigEntity> entities(List<String> topics, List<ConfigEntity> brokers) {
        return Stream.of(
                        topics.stream().map(ConfigEntity::topic),
                        brokers.stream(),
                        Stream.of(ConfigEntity.CLUSTER_DEFAULT))
                .flatMap(each -> each)
                .toList();
    }

    private CompletionStage<Boolean> respell(ConfigEntity entity, Map<String, String> stored) {
        if (storedForm(entity, stored).equals(stored)) {
            return completedFuture(false);
        }
        LOG.info("Respelling the settings of {} in the form that Kafka reads", entity);
        return new ConfigWriter(registry).update(entity, current -> storedForm(entity, current));
    }

    private static Map<String, String> storedForm(ConfigEntity entity, Map<String, String> stored) {
        return entity.isTopic() ? StoredForm.ofTopic(stored) : StoredForm.ofBroker(stored);
    }
}
