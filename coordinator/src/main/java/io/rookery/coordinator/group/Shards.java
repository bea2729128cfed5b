package io.rookery.coordinator.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.coordinator.PartitionLog;
import io.rookery.protocol.ErrorCode;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;

/** The partitions of the offsets topic that this broker has heard of, and the way from a group id to its own. */
final class Shards {
    private final Shared shared;
    private final IntFunction<PartitionLog> logs;
    private final Map<Integer, Shard> byPartition = new ConcurrentHashMap<>();
    private volatile int partitionCount;

    Shards(Shared shared, IntFunction<PartitionLog> logs) {
        this.shared = shared;
        this.logs = logs;
    }

    /** Kafka's rule, which differs from a bit mask for negative hashes. */
    static int partitionOf(String groupId, int partitionCount) {
        int hash = groupId.hashCode();
        return (hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % partitionCount;
    }

    void countPartitions(int count) {
        partitionCount = count;
    }

    Shard get(int partition) {
        return byPartition.computeIfAbsent(partition, index -> new Shard(index, shared, logs.apply(index)));
    }

    Collection<Shard> all() {
        return byPartition.values();
    }

    <R> CompletionStage<R> ask(String groupId, Function<ErrorCode, R> refusal, BiConsumer<Groups, Consumer<R>> action) {
        int count = partitionCount;
        Shard shard = count == 0 ? null : byPartition.get(partitionOf(groupId, count));
        return shard == null ? completedFuture(refusal.apply(ErrorCode.NOT_COORDINATOR)) : shard.ask(refusal, action);
    }

    /** For requests about members. Offsets may be kept under the empty id, which was once the clients' default. */
    <R> CompletionStage<R> askNamed(
            String groupId, Function<ErrorCode, R> refusal, BiConsumer<Groups, Consumer<R>> action) {
        return groupId.isEmpty()
                ? completedFuture(refusal.apply(ErrorCode.INVALID_GROUP_ID))
                : ask(groupId, refusal, action);
    }
}
