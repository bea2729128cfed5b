package io.rookery.registry.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Hands out producer ids in blocks. */
public final class ProducerIdStore {
    public static final int BLOCK_SIZE = 1000;

    private final Registry registry;

    public ProducerIdStore(Registry registry) {
        this.registry = registry;
    }

    /** The first id of a block that nobody else has. A block whose write is in doubt is never used. */
    public CompletionStage<Long> allocate(int brokerId, BatchWriter controller) {
        return registry.read(ZnodePaths.PRODUCER_ID_BLOCK).thenCompose(node -> {
            long start = nextId(node);
            String json = blockJson(brokerId, start);
            return controller
                    .write(List.of(List.of(ZnodeOperation.put(ZnodePaths.PRODUCER_ID_BLOCK, json, node))))
                    .thenCompose(applied -> applied.get(0) ? completedFuture(start) : allocate(brokerId, controller));
        });
    }

    /** The first id that has not been handed out, given the node of the latest block. */
    public static long nextId(Optional<Znode> node) {
        return node.filter(found -> !found.text().isEmpty())
                        .map(ProducerIdStore::lastId)
                        .orElse(-1L)
                + 1;
    }

    public static String blockJson(int brokerId, long start) {
        return ZnodeJson.text(ZnodeJson.versioned(1)
                .put("broker", brokerId)
                .put("block_start", Long.toString(start))
                .put("block_end", Long.toString(start + BLOCK_SIZE - 1)));
    }

    private static long lastId(Znode node) {
        return ZnodeJson.parse(
                node, json -> Long.parseLong(json.required("block_end").asText()));
    }
}
