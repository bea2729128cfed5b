package io.rookery.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.backup.SeenPartitionEpochs;
import io.rookery.registry.backup.SeenZooKeeperState;
import io.rookery.registry.backup.ZooKeeperStatus;
import io.rookery.registry.cluster.ClusterId;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks each connection to ZooKeeper against what this broker has seen. To the rest of the broker, a ZooKeeper that
 * fails the check is one that is down: nothing is read from it or written to it.
 */
public final class ZooKeeperVerifier implements ConnectionCheck {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperVerifier.class);
    private static final long RETRY_MILLIS = 1000;
    private static final int RETRIES_PER_LOG_LINE = 60;

    private final Registry registry;
    private final Scheduler scheduler;
    private final String address;
    private final Path directory;
    private final CompletableFuture<ZooKeeperStatus> firstStatus = new CompletableFuture<>();
    private final CompletableFuture<String> restored = new CompletableFuture<>();
    private final Runnable onClusterIdChanged = this::checkAgain;
    private volatile Optional<SeenZooKeeperState> seen;
    private volatile UnaryOperator<SeenZooKeeperState> withLatest = UnaryOperator.identity();
    private final List<Consumer<CompletionStage<Void>>> rejectionListeners = new ArrayList<>();
    private Runnable admissionListener = () -> {};
    private CompletableFuture<Void> accepted = completedFuture(null);
    private volatile Optional<String> trouble = Optional.empty();

    ZooKeeperVerifier(
            Registry registry, Scheduler scheduler, String address, Path directory, Optional<SeenZooKeeperState> seen) {
        this.directory = directory;
        this.registry = registry;
        this.scheduler = scheduler;
        this.address = address;
        this.seen = seen;
    }

    /** What is wrong with ZooKeeper and what to do, while this broker refuses to use it. */
    public Optional<String> trouble() {
        return trouble;
    }

    /** Completes with the reason to halt: all that the broker holds in memory is from before a restore. */
    public CompletionStage<String> restored() {
        return restored;
    }

    /** When ZooKeeper is rejected, the listener gets a stage that completes once the right one is back. */
    public synchronized void onRejected(Consumer<CompletionStage<Void>> listener) {
        rejectionListeners.add(listener);
        if (!accepted.isDone()) {
            listener.accept(accepted);
        }
    }

    /** The status is CURRENT or RESTORED. For any other, the stage fails with a {@link StartupException}. */
    CompletionStage<ZooKeeperStatus> start() {
        checkAgain();
        return firstStatus;
    }

    void checkAgain() {
        registry.checkConnections(this);
    }

    synchronized void onAdmitted(Runnable listener) {
        admissionListener = listener;
    }

    void expect(SeenZooKeeperState state) {
        seen = Optional.of(state);
    }

    void alsoExpect(Supplier<List<SeenPartitionEpochs>> partitions) {
        withLatest = state -> state.with(partitions.get());
    }

    @Override
    public CompletionStage<?> admit(Reader reader) {
        var admitted = new CompletableFuture<Void>();
        check(reader, admitted, 0);
        return admitted;
    }

    // Asked again and again, since a server that lags behind its ensemble looks just like an old backup.
    private void check(Reader reader, CompletableFuture<Void> admitted, int retries) {
        statusOf(reader).whenComplete((status, failure) -> {
            Throwable cause = failure == null ? null : Stages.cause(failure);
            if (cause instanceof RegistryClosedException) {
                return;
            }
            boolean starting = !firstStatus.isDone();
            if (status == ZooKeeperStatus.CURRENT || (status == ZooKeeperStatus.RESTORED && starting)) {
                accept();
                admitted.complete(null);
                watchClusterId();
                firstStatus.complete(status);
                return;
            }
            String reason = cause == null
                    ? explain(status)
                    : "Cannot check ZooKeeper at %s. %s".formatted(address, cause.getMessage());
            if (starting) {
                firstStatus.completeExceptionally(new StartupException(reason));
                return;
            }
            reject(reason, retries);
            if (status == ZooKeeperStatus.RESTORED) {
                restored.complete(reason);
            } else {
                scheduler.after(RETRY_MILLIS, () -> check(reader, admitted, retries + 1));
            }
        });
    }

    /** A restore ends no session, and can come at any moment of a long start. Its first write is to this znode. */
    private void watchClusterId() {
        Optional<SeenZooKeeperState> checked = seen;
        registry.read(ZnodePaths.CLUSTER_ID, onClusterIdChanged).thenAccept(node -> {
            if (checked.filter(state -> state.compareClusterId(node) != ZooKeeperStatus.CURRENT)
                    .isPresent()) {
                checkAgain();
            }
        });
    }

    private CompletionStage<ZooKeeperStatus> statusOf(Reader reader) {
        return seen.map(withLatest)
                .map(state -> state.compareWith(reader)
                        .thenCompose(status -> status == ZooKeeperStatus.RESTORED && !firstStatus.isDone()
                                ? adopt(reader, status)
                                : completedFuture(status)))
                .orElseGet(() -> adopt(reader, ZooKeeperStatus.CURRENT));
    }

    /** For a broker that has seen nothing of this generation. */
    private CompletionStage<ZooKeeperStatus> adopt(Reader reader, ZooKeeperStatus status) {
        return reader.read(ZnodePaths.CLUSTER_ID).thenApply(node -> {
            Optional<ClusterId> cluster = node.map(ClusterId::of);
            if (cluster.filter(ClusterId::isBeingRestored).isPresent()) {
                return ZooKeeperStatus.RESTORING;
            }
            cluster.ifPresent(
                    found -> expect(new SeenZooKeeperState(found.id(), found.generation(), List.of(), List.of())));
            return status;
        });
    }

    private synchronized void accept() {
        if (trouble.isPresent()) {
            LOG.info("ZooKeeper at {} has all that this broker has seen, and is used again", address);
        }
        trouble = Optional.empty();
        accepted.complete(null);
        admissionListener.run();
    }

    private synchronized void reject(String reason, int retries) {
        if (!trouble.equals(Optional.of(reason)) || retries % RETRIES_PER_LOG_LINE == RETRIES_PER_LOG_LINE - 1) {
            LOG.error("{} Until then, this broker acts as in an outage of ZooKeeper, and removes nothing.", reason);
        }
        trouble = Optional.of(reason);
        if (accepted.isDone()) {
            accepted = new CompletableFuture<>();
            rejectionListeners.forEach(listener -> listener.accept(accepted));
        }
    }

    private String explain(ZooKeeperStatus status) {
        String cluster = seen.map(SeenZooKeeperState::clusterId).orElse("");
        String restore = "rebuild it with 'rookery znodes restore SERVER.PROPERTIES'.";
        return "ZooKeeper at " + address
                + switch (status) {
                    case EMPTY ->
                        " has no cluster, but this broker's data in %s belongs to cluster %s. Correct zookeeper.connect, give ZooKeeper its data back, or %s"
                                .formatted(directory, cluster, restore);
                    case OTHER_CLUSTER ->
                        " holds another cluster than %s, to which this broker's data in %s belongs. Correct zookeeper.connect, or give ZooKeeper its data back."
                                .formatted(cluster, directory);
                    case BEHIND ->
                        " lacks changes that this broker has seen, as if it had come back from a backup. Give ZooKeeper its latest data back, or "
                                + restore;
                    case RESTORING ->
                        " is being restored. If 'rookery znodes restore' has been interrupted, run it again.";
                    case RESTORED -> " has been restored. Start this broker again.";
                    case CURRENT -> " is current.";
                };
    }
}
