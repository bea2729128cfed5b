package io.rookery.coordinator.shard;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Folds a partition's records, in log order, into what they describe. It throws if it cannot read one. */
public interface Replayer<L> {
    /** The bytes are only lent. */
    void add(RecordBatch batch, ByteBuf key, @Nullable ByteBuf value);

    void add(Marker marker);

    L result();
}
