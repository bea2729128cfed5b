package io.rookery.registry;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Packs many small changes into a few pipelined multis of bounded size. A change is a list of operations that is
 * applied whole or not at all; a refusal also takes the other changes of its multi with it.
 */
public final class BatchWriter {
    /** How often a change may be refused before that counts as a fault rather than a race. */
    public static final int MAX_ROUNDS = 10;

    private static final int MAX_BATCH_BYTES = 128 * 1024;

    private final Registry registry;
    private final List<ZnodeOperation> fence;
    private final Consumer<CompletionStage<?>> observer;

    private BatchWriter(Registry registry, List<ZnodeOperation> fence, Consumer<CompletionStage<?>> observer) {
        this.observer = observer;
        this.registry = registry;
        this.fence = fence;
    }

    public static BatchWriter unfenced(Registry registry) {
        return new BatchWriter(registry, List.of(), write -> {});
    }

    /** Every write fails with {@link FencedException} once the controller epoch's node has left this version. */
    public static BatchWriter fenced(Registry registry, int epochNodeVersion) {
        return fencedBy(registry, ZnodeOperation.check(ZnodePaths.CONTROLLER_EPOCH, epochNodeVersion));
    }

    /** Every write fails with {@link FencedException} once this check does. */
    public static BatchWriter fencedBy(Registry registry, ZnodeOperation check) {
        return new BatchWriter(registry, List.of(check), write -> {});
    }

    /** A writer like this one that shows each write to the observer as it is sent. */
    public BatchWriter observedBy(Consumer<CompletionStage<?>> next) {
        return new BatchWriter(registry, fence, next);
    }

    /** Tells for each change whether it is known to be applied. One that is not may still have been. */
    public CompletionStage<List<Boolean>> write(List<List<ZnodeOperation>> changes) {
        List<CompletionStage<List<Boolean>>> batches = new ArrayList<>();
        int start = 0;
        int bytes = 0;
        for (int index = 0; index < changes.size(); index++) {
            int size = ZnodeOperation.sizeInBytes(changes.get(index));
            if (index > start && bytes + size > MAX_BATCH_BYTES) {
                batches.add(writeBatch(changes.subList(start, index)));
                start = index;
                bytes = 0;
            }
            bytes += size;
        }
        batches.add(writeBatch(changes.subList(start, changes.size())));
        return Stages.all(batches)
                .thenApply(all -> all.stream().flatMap(List::stream).toList());
    }

    /**
     * Brings about a state for each key. The plan reads what is there and gives the operations that are still missing;
     * it is asked again after a refusal, so races and lost replies need no other care.
     */
    public <K> CompletionStage<Void> converge(List<K> keys, Function<K, CompletionStage<List<ZnodeOperation>>> plan) {
        return converge(keys, plan, 1);
    }

    /** Creates the nodes that are missing, all with the same text. Parents go first. */
    public CompletionStage<Void> createMissing(List<String> paths, String text) {
        return converge(
                paths,
                path -> registry.read(path)
                        .thenApply(node -> node.isPresent() ? List.of() : List.of(ZnodeOperation.create(path, text))));
    }

    public CompletionStage<Void> deleteExisting(List<String> paths) {
        return converge(paths, this::planDeletion);
    }

    /** The operation that deletes the node, if it exists. */
    public CompletionStage<List<ZnodeOperation>> planDeletion(String path) {
        return registry.read(path)
                .thenApply(node ->
                        node.isEmpty() ? List.of() : List.of(ZnodeOperation.delete(path, ZnodeOperation.ANY_VERSION)));
    }

    private <K> CompletionStage<Void> converge(
            List<K> keys, Function<K, CompletionStage<List<ZnodeOperation>>> plan, int round) {
        if (keys.isEmpty()) {
            return completedFuture(null);
        }
        if (round > MAX_ROUNDS) {
            return CompletableFuture.failedFuture(
                    new RegistryException("ZooKeeper keeps refusing a write for " + keys.get(0)));
        }
        return Stages.all(keys.stream().map(plan).toList())
                .thenCompose(this::write)
                .thenCompose(applied -> {
                    List<K> open = IntStream.range(0, keys.size())
                            .filter(index -> !applied.get(index))
                            .mapToObj(keys::get)
                            .toList();
                    return converge(open, plan, round + 1);
                });
    }

    private CompletionStage<List<Boolean>> writeBatch(List<List<ZnodeOperation>> changes) {
        if (changes.stream().allMatch(List::isEmpty)) {
            return completedFuture(Collections.nCopies(changes.size(), true));
        }
        CompletionStage<List<WriteOutcome>> write = registry.writeEach(fence, changes);
        observer.accept(write);
        return write.thenApply(outcomes -> {
            if (outcomes.stream().anyMatch(outcome -> !outcome.isApplied() && outcome.refusedIndex() < fence.size())) {
                throw new FencedException();
            }
            return IntStream.range(0, changes.size())
                    .mapToObj(index -> outcomes.get(index).isApplied()
                            || changes.get(index).isEmpty())
                    .toList();
        });
    }
}
