package io.rookery.replication.fetch;

import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.protocol.message.FetchRequest;

/**
 * A fetch request, with what differs between its versions resolved.
 *
 * @param replicaId the follower's broker id, or negative for a consumer
 * @param hasOverlongName whether it names a topic that cannot exist, and that a session should not have to keep
 */
record FetchParams(
        int version,
        int replicaId,
        long brokerEpoch,
        int minBytes,
        int maxBytes,
        String rack,
        boolean readCommitted,
        int partitionCount,
        boolean hasOverlongName,
        FetchOrigin origin) {
    static final int FIRST_VERSION_WITH_BATCHES = 4;

    private static final int MAX_NAME_LENGTH = 249;
    private static final int DEBUGGING_REPLICA = -2;
    private static final int FIRST_VERSION_WITH_REPLICA_STATE = 15;
    private static final int FIRST_VERSION_FROM_FOLLOWERS = 11;

    static FetchParams of(FetchRequest request, int version, FetchOrigin origin, int maxResponseBytes) {
        int maxBytes = Math.max(0, Math.min(request.maxBytes(), maxResponseBytes));
        int replicaId = version >= FIRST_VERSION_WITH_REPLICA_STATE
                ? request.replicaState().replicaId()
                : request.replicaId();
        int partitionCount = 0;
        boolean hasOverlongName = false;
        for (var topic : request.topics()) {
            partitionCount += topic.partitions().size();
            hasOverlongName |= topic.topic().length() > MAX_NAME_LENGTH;
        }
        return new FetchParams(
                version,
                replicaId,
                request.replicaState().replicaEpoch(),
                Math.min(request.minBytes(), maxBytes),
                maxBytes,
                request.rackId(),
                request.isolationLevel() == 1 && replicaId < 0,
                partitionCount,
                hasOverlongName,
                origin);
    }

    boolean isFromFollower() {
        return replicaId >= 0;
    }

    /** As far as this reader may see. */
    LogRead read(Log log, long offset, int maxBytes, boolean atLeastOneBatch) {
        return readCommitted
                ? log.readCommitted(offset, maxBytes, atLeastOneBatch)
                : log.read(offset, limitIn(log), maxBytes, atLeastOneBatch);
    }

    long limitIn(Log log) {
        return isFromFollower() ? log.endOffset() : log.highWatermark();
    }

    boolean needsLeader() {
        return isFromFollower() || (version < FIRST_VERSION_FROM_FOLLOWERS && replicaId != DEBUGGING_REPLICA);
    }
}
