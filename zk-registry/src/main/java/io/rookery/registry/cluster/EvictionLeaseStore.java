package io.rookery.registry.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Challenges and evictions. An accuser writes a challenge into a lease, and the holder answers by emptying it. An
 * eviction is conditional on the challenge's version, so ZooKeeper itself decides whether the answer came in time.
 */
public final class EvictionLeaseStore {
    /**
     * A challenge that is open while the lease stays at this version.
     *
     * @param noticeMillis the holder counts on no eviction following sooner than this
     */
    public record Challenge(EvictionLease lease, int version, long noticeMillis) {}

    /** What an attempt to evict came to. */
    public enum Verdict {
        EVICTED,
        ANSWERED,
        ALREADY_GONE
    }

    private final Registry registry;

    public EvictionLeaseStore(Registry registry) {
        this.registry = registry;
    }

    /** In order of broker id. The watch is for the next arrival or departure. */
    public CompletionStage<List<EvictionLease>> list(Runnable watch) {
        return registry.children(ZnodePaths.LEASES, watch)
                .thenApply(names -> names.stream()
                        .flatMap(name -> EvictionLease.named(name).stream())
                        .sorted(Comparator.comparingInt(EvictionLease::brokerId))
                        .toList());
    }

    /** Empty if the registration that came with the lease is gone. */
    public CompletionStage<Optional<BrokerInfo>> holder(EvictionLease lease) {
        return registry.read(ZnodePaths.broker(lease.brokerId()))
                .thenApply(node -> node.filter(found -> EvictionLease.of(found).equals(Optional.of(lease)))
                        .map(BrokerInfo::of));
    }

    /** Empty if the lease is gone. An open challenge is shared, since a new one would void the other accuser's. */
    public CompletionStage<Optional<Challenge>> challenge(EvictionLease lease, int accuser) {
        return registry.read(ZnodePaths.broker(lease.brokerId()))
                .thenApply(registration ->
                        registration.map(EvictionLease::noticeMillisOf).orElse(0L))
                .thenCombine(
                        open(lease, accuser),
                        (noticeMillis, version) -> version.map(open -> new Challenge(lease, open, noticeMillis)));
    }

    /** The version at which the lease holds a challenge. */
    private CompletionStage<Optional<Integer>> open(EvictionLease lease, int accuser) {
        return registry.read(lease.path()).thenCompose(node -> {
            if (node.isEmpty() || isChallenged(node.get())) {
                return completedFuture(node.map(Znode::version));
            }
            int version = node.get().version();
            String text = ZnodeJson.text(ZnodeJson.object().put("challenger", accuser));
            return registry.write(List.of(ZnodeOperation.set(lease.path(), text, version)))
                    .thenCompose(outcome ->
                            outcome.isApplied() ? completedFuture(Optional.of(version + 1)) : open(lease, accuser));
        });
    }

    /** Removes the registration, and frees {@code /controller} if that broker holds it, unless it has answered. */
    public CompletionStage<Verdict> evict(Challenge challenge) {
        int brokerId = challenge.lease().brokerId();
        List<ZnodeOperation> removal = List.of(
                ZnodeOperation.delete(challenge.lease().path(), challenge.version()),
                ZnodeOperation.delete(ZnodePaths.broker(brokerId), ZnodeOperation.ANY_VERSION));
        return ControllerNode.read(registry, null)
                .thenCompose(controllerNode -> {
                    List<ZnodeOperation> operations = new ArrayList<>(removal);
                    operations.addAll(
                            controllerNode.isHeldBy(brokerId) ? controllerNode.vacate() : controllerNode.unchanged());
                    return registry.write(operations);
                })
                .thenCompose(outcome ->
                        outcome.refusedIndex() < removal.size() ? completedFuture(verdict(outcome)) : evict(challenge));
    }

    CompletionStage<Void> createParent() {
        return BatchWriter.unfenced(registry).createMissing(List.of(ZnodePaths.ROOKERY, ZnodePaths.LEASES), "");
    }

    /** Answers the open challenge, if there is one. The watch is for the next. */
    CompletionStage<Void> answer(EvictionLease own, Runnable watch) {
        return registry.read(own.path(), watch)
                .thenCompose(node -> node.filter(EvictionLeaseStore::isChallenged)
                                .isEmpty()
                        ? completedFuture(null)
                        : registry.write(List.of(ZnodeOperation.set(own.path(), "", ZnodeOperation.ANY_VERSION)))
                                .thenAccept(outcome -> {}));
    }

    static boolean isChallenged(Znode lease) {
        return !lease.text().isEmpty();
    }

    private static Verdict verdict(WriteOutcome outcome) {
        return switch (outcome.status()) {
            case APPLIED -> Verdict.EVICTED;
            case BAD_VERSION -> Verdict.ANSWERED;
            default -> Verdict.ALREADY_GONE;
        };
    }
}
