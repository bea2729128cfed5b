package io.rookery.coordinator.marker;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.message.WriteTxnMarkersResponse;
import io.rookery.protocol.records.Marker;
import java.util.concurrent.CompletionStage;

/** Ends transactions in the partitions that this broker leads. Any thread may ask. */
public interface PartitionMarkers {
    /** Takes the markers of the offsets topic, which the group coordinator must order with its own writes. */
    interface ForOffsets {
        /**
         * Completes once the marker is replicated and the transaction's offsets are applied or dropped.
         *
         * @param raisesEpoch whether the marker's epoch is above its transaction's, as in transaction version 2
         */
        CompletionStage<ErrorCode> write(int partition, Marker marker, boolean raisesEpoch);
    }

    /** Completes, never exceptionally, once every marker is replicated or has failed. */
    CompletionStage<WriteTxnMarkersResponse> write(WriteTxnMarkersRequest request);
}
