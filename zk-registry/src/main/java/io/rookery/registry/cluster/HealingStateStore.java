package io.rookery.registry.cluster;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The node of the {@link HealingState}. The controller writes it, and any broker that places a topic reads it. */
public record HealingStateStore(Registry registry) {
    public CompletionStage<HealingState> read(@Nullable Runnable watch) {
        return registry.read(ZnodePaths.HEALING, watch).thenApply(HealingStateStore::parse);
    }

    /** The change is applied again after a lost reply, so it must be safe to repeat. */
    public CompletionStage<Void> update(UnaryOperator<HealingState> change, BatchWriter controller) {
        return controller
                .createMissing(List.of(ZnodePaths.ROOKERY), "")
                .thenCompose(done -> controller.converge(
                        List.of(ZnodePaths.HEALING),
                        path -> registry.read(path).thenApply(node -> {
                            HealingState stored = parse(node);
                            HealingState next = change.apply(stored);
                            return next.equals(stored)
                                    ? List.of()
                                    : List.of(ZnodeOperation.put(path, next.toJson(), node));
                        })));
    }

    // A broken node may have held a pause, and must not stop topics from being created.
    private static HealingState parse(Optional<Znode> node) {
        try {
            return node.map(HealingState::of).orElse(HealingState.INITIAL);
        } catch (MalformedZnodeException malformed) {
            return HealingState.INITIAL.withPause(
                    Optional.of(ZnodePaths.HEALING + " could not be read, so the list of drained brokers is lost"));
        }
    }
}
