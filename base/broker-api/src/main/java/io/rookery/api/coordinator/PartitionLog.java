package io.rookery.api.coordinator;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.Marker;
import java.util.concurrent.CompletionStage;

/** One partition of an internal topic, on the broker that leads it. */
public interface PartitionLog {
    /**
     * Appends one batch, and releases it. The next is given only after this one's outcome.
     * The stage completes on any thread once the in-sync replicas have the batch,
     * or fails with an {@link io.rookery.protocol.ApiException}, after which the batch may or may not be in the log.
     * After FENCED_LEADER_EPOCH it is not, and the coordinator must be told of its role in the later epoch.
     */
    CompletionStage<?> append(ByteBuf batch, int leaderEpoch);

    /**
     * As {@link #append}, for the end of a transaction.
     *
     * @param raisesEpoch whether the marker's epoch is above its transaction's
     */
    CompletionStage<?> appendMarker(Marker marker, boolean raisesEpoch, int leaderEpoch);

    long startOffset();

    long endOffset();

    /**
     * Slow. Batches from the one that holds the offset, also beyond the high watermark: at least one, unless the log
     * has none left. The last of several may be cut. The caller releases them.
     */
    Records read(long offset, int maxBytes);
}
