package io.rookery.broker.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.coordinator.LeadershipListener;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Marker;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Timer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;

/** Runs coordinators on this broker's replicas, which change their roles on the control lane. */
public record ReplicaCoordinatorHost(
        Replicas replicas, TopicCreator creator, Executor controlLane, Environment environment)
        implements CoordinatorHost {
    /** Below the 30 s for which a coordinator waits, so that it hears which of the partitions is slow. */
    private static final long MARKER_TIMEOUT_MILLIS = 20_000;

    @Override
    public IntFunction<PartitionLog> logsOf(String topic, int writeTimeoutMillis) {
        return partition -> new ReplicaLog(
                new TopicPartition(topic, partition),
                replicas,
                environment.scheduler(),
                environment.clock(),
                writeTimeoutMillis);
    }

    @Override
    public void follow(String topic, LeadershipListener listener) {
        replicas.onAdded(replica -> {
            if (replica.id().topic().equals(topic)) {
                replica.watch(change -> {
                    if (change == ReplicaWatcher.Change.ROLE) {
                        controlLane.execute(() -> followRole(replica, listener));
                    }
                });
            }
        });
    }

    @Override
    public CompletionStage<ApiError> createTopic(
            String name, int partitions, Optional<Integer> factor, Map<String, String> configs) {
        return factor.map(count -> creator.create(name, partitions, count, configs))
                .orElseGet(() -> creator.createOnAvailableBrokers(name, partitions, configs));
    }

    @Override
    public CompletionStage<ErrorCode> writeMarker(TopicPartition partition, Marker marker, boolean raisesEpoch) {
        return completedFuture(partition)
                .thenApply(replicas::get)
                .thenCompose(replica -> write(replica, marker, ProducerRequirements.marker(raisesEpoch)));
    }

    private CompletionStage<ErrorCode> write(Replica replica, Marker marker, ProducerRequirements requirements) {
        ByteBuf batch = marker.toBatch(environment.clock().wallMillis());
        Executor thread = replica.log().isReadyFor(batch)
                ? Runnable::run
                : environment.scheduler().diskWorkers();
        return CompletableFuture.supplyAsync(() -> append(replica, batch, requirements), thread)
                .thenCompose(this::inTime);
    }

    private static CompletableFuture<ErrorCode> append(
            Replica replica, ByteBuf batch, ProducerRequirements requirements) {
        try {
            return replica.append(batch, true, LeaderAndEpoch.NO_EPOCH, requirements)
                    .outcome();
        } finally {
            batch.release();
        }
    }

    private CompletionStage<ErrorCode> inTime(CompletableFuture<ErrorCode> outcome) {
        if (outcome.isDone()) {
            return outcome;
        }
        CompletableFuture<ErrorCode> limited = outcome.copy();
        Timer timeout = environment
                .scheduler()
                .after(MARKER_TIMEOUT_MILLIS, () -> limited.complete(ErrorCode.REQUEST_TIMED_OUT));
        outcome.thenRun(timeout::cancel);
        return limited;
    }

    private static void followRole(Replica replica, LeadershipListener listener) {
        LeaderAndEpoch term = replica.term();
        if (replica.isLeader()) {
            listener.elected(replica.id().partition(), term.epoch());
        } else {
            // If the topic is created again, its epochs start afresh.
            listener.resigned(replica.id().partition(), replica.isRemoved() ? LeaderAndEpoch.NO_EPOCH : term.epoch());
        }
    }
}
