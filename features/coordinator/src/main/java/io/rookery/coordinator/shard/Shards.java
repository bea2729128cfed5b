package io.rookery.coordinator.shard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.LeadershipListener;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.coordinator.TopicsImage;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Environment;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;

/** The partitions of a coordinator's topic that this broker has heard of, and the way from an id to its own. */
public final class Shards<T extends ShardState> implements LeadershipListener {
    private final StateTopic<?, T> topic;
    private final IntFunction<PartitionLog> logs;
    private final Environment environment;
    private final Map<Integer, Shard<T>> byPartition = new ConcurrentHashMap<>();
    private volatile int partitionCount;

    public Shards(StateTopic<?, T> topic, IntFunction<PartitionLog> logs, Environment environment) {
        this.topic = topic;
        this.logs = logs;
        this.environment = environment;
    }

    /** No id is served until a view has the topic. */
    public void countPartitions(TopicsImage view) {
        view.named(topic.name()).ifPresent(known -> partitionCount = known.partitionCount());
    }

    /** No id is served while the count is 0. */
    public void countPartitions(int count) {
        partitionCount = count;
    }

    @Override
    public void elected(int partition, int leaderEpoch) {
        get(partition).elected(leaderEpoch);
    }

    @Override
    public void resigned(int partition, int leaderEpoch) {
        get(partition).resigned(leaderEpoch);
    }

    /** Answers every waiting request with NOT_COORDINATOR. */
    public void close() {
        all().forEach(shard -> shard.resigned(Integer.MAX_VALUE));
    }

    public Collection<Shard<T>> all() {
        return byPartition.values();
    }

    public <R> CompletionStage<R> ask(String id, Function<ErrorCode, R> refusal, BiConsumer<T, Consumer<R>> action) {
        int count = partitionCount;
        return count == 0
                ? completedFuture(refusal.apply(ErrorCode.NOT_COORDINATOR))
                : ask(CoordinatorTopic.partitionOf(id, count), refusal, action);
    }

    public <R> CompletionStage<R> ask(
            int partition, Function<ErrorCode, R> refusal, BiConsumer<T, Consumer<R>> action) {
        Shard<T> shard = byPartition.get(partition);
        return shard == null ? completedFuture(refusal.apply(ErrorCode.NOT_COORDINATOR)) : shard.ask(refusal, action);
    }

    /** As {@link #ask}, but a load that is under way is waited for. */
    public <R> CompletionStage<R> askOnceLoaded(
            String id, Function<ErrorCode, R> refusal, BiConsumer<T, Consumer<R>> action) {
        int count = partitionCount;
        Shard<T> shard = count == 0 ? null : byPartition.get(CoordinatorTopic.partitionOf(id, count));
        return shard == null
                ? completedFuture(refusal.apply(ErrorCode.NOT_COORDINATOR))
                : shard.askOnceLoaded(refusal, action);
    }

    private Shard<T> get(int partition) {
        return byPartition.computeIfAbsent(
                partition, index -> new Shard<>(topic, index, logs.apply(index), environment));
    }
}
