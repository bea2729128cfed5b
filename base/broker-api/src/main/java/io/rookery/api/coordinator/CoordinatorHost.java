package io.rookery.api.coordinator;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Marker;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;

/** Gives a coordinator its topic, and tells it which partitions of it this broker leads. */
public interface CoordinatorHost {
    IntFunction<PartitionLog> logsOf(String topic, int writeTimeoutMillis);

    /** The listener is called on the control lane. */
    void follow(String topic, LeadershipListener listener);

    /** Creates a topic straight in ZooKeeper. With no factor, it has the default, or as many replicas as there are brokers. */
    CompletionStage<ApiError> createTopic(
            String name, int partitions, Optional<Integer> factor, Map<String, String> configs);

    /**
     * Ends a transaction in a partition that this broker leads. Completes once the followers have the marker, or the
     * wait for them is over. It may also fail with an {@link ApiException}.
     *
     * @param raisesEpoch whether the marker's epoch is above its transaction's
     */
    CompletionStage<ErrorCode> writeMarker(TopicPartition partition, Marker marker, boolean raisesEpoch);
}
