package io.rookery.coordinator.transaction;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Marker;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/** Takes markers to the leaders of partitions. */
public interface MarkerSender {
    /**
     * Tries until each partition has the marker or needs none, or until the future is cancelled. It never fails, and it
     * never completes if a partition knows a newer coordinator.
     *
     * @param raisesEpoch whether the transaction follows version 2
     */
    CompletableFuture<?> send(Marker marker, boolean raisesEpoch, Collection<TopicPartition> partitions);
}
