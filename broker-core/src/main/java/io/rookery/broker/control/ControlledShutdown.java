package io.rookery.broker.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import io.rookery.replication.BrokerConnections;
import io.rookery.replication.ReplicaManager;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the controller to move a stopping broker's leaderships, so that clients need not wait for its session to end. */
public record ControlledShutdown(
        int brokerId,
        ReplicaManager replicas,
        BrokerConnections peers,
        MetadataCache metadata,
        Scheduler scheduler,
        int maxAttempts,
        long pauseMillis) {
    private static final Logger LOG = LoggerFactory.getLogger(ControlledShutdown.class);
    private static final int VERSION = 3;
    private static final long POLL_MILLIS = 50;

    /** Completes, never exceptionally, when the broker leads nothing that could move or the attempts are used up. */
    public CompletionStage<Void> run() {
        replicas.beginLeaving();
        return attempt(1);
    }

    private CompletionStage<Void> attempt(int number) {
        ClusterSnapshot asked = metadata.snapshot();
        if (asked.brokers().keySet().stream().allMatch(id -> id == brokerId)) {
            return completedFuture(null);
        }
        return peers.askController(new ControlledShutdownRequest(brokerId, peers.brokerEpoch()), VERSION)
                .handle(ControlledShutdown::obstacle)
                .thenCompose(obstacle -> {
                    obstacle.ifPresent(reason -> LOG.warn(
                            "Attempt {} of {} to hand over the leaderships failed: {}", number, maxAttempts, reason));
                    return obstacle.isEmpty() || number >= maxAttempts
                            ? completedFuture(null)
                            : pause(asked, pauseMillis).thenCompose(paused -> attempt(number + 1));
                });
    }

    /** Ends early when the brokers or the controller change, as they do when a whole cluster is stopped at once. */
    private CompletionStage<Void> pause(ClusterSnapshot since, long millis) {
        ClusterSnapshot now = metadata.snapshot();
        if (millis <= 0
                || now.controllerId() != since.controllerId()
                || !now.brokers().equals(since.brokers())) {
            return completedFuture(null);
        }
        var paused = new CompletableFuture<Void>();
        scheduler.after(
                Math.min(millis, POLL_MILLIS),
                () -> pause(since, millis - POLL_MILLIS).thenAccept(paused::complete));
        return paused;
    }

    private static Optional<String> obstacle(
            @Nullable ControlledShutdownResponse response, @Nullable Throwable failure) {
        if (response == null) {
            return Optional.of(
                    String.valueOf(Stages.cause(requireNonNull(failure)).getMessage()));
        }
        if (response.errorCode() != ErrorCode.NONE) {
            return Optional.of("the controller answered " + response.errorCode());
        }
        int remaining = response.remainingPartitions().size();
        return remaining == 0 ? Optional.empty() : Optional.of(remaining + " partitions have no other replica in sync");
    }
}
