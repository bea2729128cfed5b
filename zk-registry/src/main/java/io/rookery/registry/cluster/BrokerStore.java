package io.rookery.registry.cluster;

import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The registered brokers, and ids for new ones. */
public final class BrokerStore {
    private final Registry registry;

    public BrokerStore(Registry registry) {
        this.registry = registry;
    }

    /** An id above {@code reserved.broker.max.id} that has never been given out. */
    public CompletionStage<Integer> generateId(int reservedMaxId) {
        return registry.write(List.of(ZnodeOperation.set(ZnodePaths.BROKER_SEQUENCE, "", ZnodeOperation.ANY_VERSION)))
                .thenApply(outcome -> reservedMaxId
                        + outcome.orThrow(ZnodePaths.BROKER_SEQUENCE).versions().get(0));
    }

    /** In order of id. The watch is for the next arrival, departure or change of endpoints. */
    public CompletionStage<List<LiveBroker>> readLive(@Nullable Runnable watch) {
        return registry.children(ZnodePaths.BROKER_IDS, watch)
                .thenCompose(ids -> Stages.all(ids.stream()
                        .map(id -> registry.read(ZnodePaths.BROKER_IDS + "/" + id, watch))
                        .toList()))
                .thenApply(nodes -> nodes.stream()
                        .flatMap(Optional::stream)
                        .map(node -> new LiveBroker(BrokerInfo.of(node), node.createdZxid()))
                        .sorted(Comparator.comparingInt(LiveBroker::id))
                        .toList());
    }
}
