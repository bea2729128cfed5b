package io.rookery.coordinator.shard;

import io.rookery.protocol.records.Compression;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * A coordinator's topic, and how one of its partitions comes to life.
 *
 * @param serve runs in the partition's mailbox
 * @param <L> what a partition's log holds
 * @param <T> what serves it
 */
public record StateTopic<L, T extends ShardState>(
        String name,
        int loadChunkBytes,
        Compression compression,
        Supplier<Replayer<L>> replayers,
        BiFunction<ShardTerm, L, T> serve) {}
