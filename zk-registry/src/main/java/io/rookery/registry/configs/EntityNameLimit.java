package io.rookery.registry.configs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ErrorCode;
import io.rookery.registry.NameLimit;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Holds users and client ids to the {@link NameLimit}. A longer name that is stored already can still be changed, and
 * its znode goes with its last setting.
 */
record EntityNameLimit(Registry registry, ErrorCode refusal) {
    /** Whether the change has anything to write. The stage fails if it would store a name that is too long. */
    CompletionStage<Boolean> check(QuotaEntity entity, UnaryOperator<Map<String, String>> change) {
        Optional<String> tooLong = tooLong(entity);
        if (tooLong.isEmpty()) {
            return completedFuture(true);
        }
        return registry.read(entity.stored().path()).thenApply(node -> {
            if (node.isEmpty() && !change.apply(Map.of()).isEmpty()) {
                throw NameLimit.refusal(tooLong.get(), refusal);
            }
            return node.isPresent();
        });
    }

    CompletionStage<?> update(
            QuotaEntity entity, UnaryOperator<Map<String, String>> change, Supplier<CompletionStage<?>> write) {
        if (tooLong(entity).isEmpty()) {
            return write.get();
        }
        return check(entity, change)
                .thenCompose(stored -> stored
                        ? write.get()
                                .thenCompose(written ->
                                        deleteIfUnused(entity.stored().path()))
                        : completedFuture(null));
    }

    // Upwards, since a client's node keeps its user's. The version spares a setting that has come between.
    private CompletionStage<Void> deleteIfUnused(String path) {
        if (ZnodePaths.parent(path).equals(ZnodePaths.CONFIGS)) {
            return completedFuture(null);
        }
        return registry.read(path)
                .thenCompose(found -> found.filter(EntityNameLimit::isUnused)
                        .map(node -> registry.write(List.of(ZnodeOperation.delete(path, node.version())))
                                .thenCompose(outcome -> deleteIfUnused(ZnodePaths.parent(path))))
                        .orElseGet(() -> completedFuture(null)));
    }

    private static boolean isUnused(Znode node) {
        return node.childCount() == 0 && ConfigStore.parse(Optional.of(node)).isEmpty();
    }

    private static Optional<String> tooLong(QuotaEntity entity) {
        return Stream.of(entity.user(), entity.client(), entity.address())
                .map(name -> Objects.requireNonNullElse(name.text(), ""))
                .filter(name -> !NameLimit.allows(name))
                .findFirst();
    }
}
