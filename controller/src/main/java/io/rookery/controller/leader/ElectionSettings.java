package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.MinimumIsrs;
import io.rookery.registry.Subscription;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Follows the stored settings that elections depend on. */
public final class ElectionSettings {
    private final ControllerContext context;
    private final ClusterState cluster;
    private final ConfigStore configs;

    public ElectionSettings(ControllerContext context) {
        this.context = context;
        this.cluster = context.cluster();
        this.configs = new ConfigStore(context.registry());
    }

    /** A change may set another minimum ISR, or allow the election that a partition waits for. Each is an event. */
    public CompletionStage<Subscription> watch(Function<List<ControlledPartition>, CompletionStage<Void>> settle) {
        return configs.watch(new ConfigStore.Listener() {
            @Override
            public void changed(List<ConfigEntity> entities) {
                context.events().submit(() -> {
                    entities.forEach(cluster.minimumIsrs()::forget);
                    return settle.apply(concerned(entities));
                });
            }

            @Override
            public void anyMayHaveChanged() {
                context.events().submit(() -> {
                    cluster.minimumIsrs().forgetAll();
                    return settle.apply(cluster.partitions());
                });
            }
        });
    }

    /** Reads, in one batch, the minimum ISRs that these partitions need and that are not at hand. */
    CompletionStage<Void> load(List<ControlledPartition> partitions) {
        MinimumIsrs minimums = cluster.minimumIsrs();
        Stream<ConfigEntity> ofBrokers = Stream.concat(
                Stream.of(ConfigEntity.CLUSTER_DEFAULT),
                cluster.brokers().stream().map(broker -> ConfigEntity.broker(broker.id())));
        Stream<ConfigEntity> ofTopics = partitions.stream()
                .map(partition -> partition.id().topic())
                .distinct()
                .map(ConfigEntity::topic);
        List<ConfigEntity> missing = Stream.concat(ofBrokers, ofTopics)
                .filter(entity -> !minimums.knows(entity))
                .toList();
        if (missing.isEmpty()) {
            return completedFuture(null);
        }
        return configs.readSetting(MinimumIsrs.SETTING, missing)
                .thenAcceptAsync(
                        values -> {
                            for (int index = 0; index < missing.size(); index++) {
                                minimums.learn(missing.get(index), values.get(index));
                            }
                        },
                        context.events());
    }

    private List<ControlledPartition> concerned(List<ConfigEntity> entities) {
        if (entities.stream().anyMatch(ConfigEntity::isBroker)) {
            return cluster.partitions();
        }
        return entities.stream()
                .filter(ConfigEntity::isTopic)
                .distinct()
                .flatMap(entity -> cluster.topic(entity.name()).stream())
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }
}
