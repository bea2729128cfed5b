package io.rookery.registry.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Scheduler;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/**
 * The brokers that have not started since a restore. Each may have logs of a topic that the restored copy lacked, so
 * no topic is created meanwhile: a client that uses such a topic would make an empty one in its place.
 */
public record AwaitedBrokers(Registry registry) {
    private static final int PATIENCE_MINUTES = 10;
    private static final long NOTICE_MILLIS = 10_000;

    /** Why no topic can be created now; empty if one can. Clients take the code for a passing trouble. */
    public CompletionStage<Optional<ApiError>> refusal() {
        return registry.children(ZnodePaths.AWAITED_BROKERS)
                .thenApply(brokers -> brokers.isEmpty()
                        ? Optional.empty()
                        : Optional.of(new ApiError(
                                ErrorCode.REQUEST_TIMED_OUT,
                                "ZooKeeper has been restored, and brokers %s may know more topics. Start them, or try again in %d minutes."
                                        .formatted(brokers, PATIENCE_MINUTES))));
    }

    /** Call it once the broker has added what it knows. The others may be gone for good, so the wait for them ends. The result is whether any was awaited. */
    public CompletionStage<Boolean> arrive(int brokerId, Scheduler scheduler) {
        return registry.children(ZnodePaths.AWAITED_BROKERS).thenCompose(brokers -> {
            if (brokers.isEmpty()) {
                return completedFuture(false);
            }
            var writer = BatchWriter.unfenced(registry);
            List<String> all = brokers.stream()
                    .map(Integer::valueOf)
                    .map(AwaitedBrokers::path)
                    .toList();
            scheduler.after(TimeUnit.MINUTES.toMillis(PATIENCE_MINUTES), () -> writer.deleteExisting(all));
            return writer.deleteExisting(List.of(path(brokerId))).thenApply(done -> true);
        });
    }

    /** Completes a little after the last broker has come, so that the notices of its merge have been followed. */
    public CompletionStage<Void> untilNone(Scheduler scheduler) {
        var over = new CompletableFuture<Void>();
        var watch = new StandingWatch(
                registry,
                onChange -> registry.children(ZnodePaths.AWAITED_BROKERS, onChange)
                        .thenAccept(brokers -> {
                            if (brokers.isEmpty()) {
                                scheduler.after(NOTICE_MILLIS, () -> over.complete(null));
                            }
                        }));
        watch.start();
        return over.thenRun(watch::cancel);
    }

    static String path(int brokerId) {
        return ZnodePaths.AWAITED_BROKERS + "/" + brokerId;
    }
}
