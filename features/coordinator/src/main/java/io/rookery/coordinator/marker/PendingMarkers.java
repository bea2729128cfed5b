package io.rookery.coordinator.marker;

import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.Marker;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Some of the partitions that a transaction's marker has yet to reach.
 *
 * @param failures how often they have been tried in vain
 */
record PendingMarkers(Delivery delivery, List<TopicPartition> partitions, int failures) {
    private static final byte EPOCH_PER_TRANSACTION = 2;

    /** A transaction's marker on its way. The future completes when no partition is missing. */
    record Delivery(Marker marker, boolean raisesEpoch, Set<TopicPartition> missing, CompletableFuture<Void> done) {}

    static WriteTxnMarkersRequest request(List<PendingMarkers> markers) {
        return new WriteTxnMarkersRequest(
                markers.stream().map(PendingMarkers::entry).toList());
    }

    /** Kafka 3.9 has only version 1, and no transaction raises its epoch while it may be in the cluster. */
    static int version(List<PendingMarkers> markers) {
        return markers.stream().anyMatch(each -> each.delivery.raisesEpoch) ? 2 : 1;
    }

    boolean isCancelled() {
        return delivery.done.isCancelled();
    }

    private WriteTxnMarkersRequest.Marker entry() {
        Marker marker = delivery.marker;
        return new WriteTxnMarkersRequest.Marker(
                marker.producerId(),
                marker.producerEpoch(),
                marker.commits(),
                Grouping.byTopic(
                        partitions,
                        TopicPartition::topic,
                        (topic, ids) -> new WriteTxnMarkersRequest.Topic(
                                topic,
                                ids.stream().map(TopicPartition::partition).toList())),
                marker.coordinatorEpoch(),
                delivery.raisesEpoch ? EPOCH_PER_TRANSACTION : 0);
    }
}
