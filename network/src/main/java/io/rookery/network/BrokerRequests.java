package io.rookery.network;

import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.Request;

/** Tells the requests that claim to come from a broker. Only an authorizer checks the claim. */
public final class BrokerRequests {
    private static final int FIRST_ADD_PARTITIONS_FROM_LEADERS = 4;

    private BrokerRequests() {}

    /** Whether an authorizer refuses it to all but brokers. */
    public static boolean needsClusterRights(RequestContext context, Request<?> request) {
        if (request instanceof FetchRequest fetch) {
            return fetch.replicaId() >= 0 || fetch.replicaState().replicaId() >= 0;
        }
        return switch (request.api()) {
            case LEADER_AND_ISR,
                    STOP_REPLICA,
                    UPDATE_METADATA,
                    CONTROLLED_SHUTDOWN,
                    ALTER_PARTITION,
                    ALLOCATE_PRODUCER_IDS,
                    ACCESS_PROGRESS,
                    WRITE_TOPICS,
                    FETCH_ROUTE_CURSORS,
                    LOCATE_COPIES,
                    PROBE_REMOTE_STORAGE,
                    VISITOR_ENVELOPE,
                    COLLECT_TRACE_NOTES,
                    READ_TRACE_NOTES,
                    WRITE_TXN_MARKERS -> true;
            case ADD_PARTITIONS_TO_TXN -> context.version() >= FIRST_ADD_PARTITIONS_FROM_LEADERS;
            default -> false;
        };
    }

    /** Also those that a broker marks as its own, but that need no right to the cluster. */
    public static boolean includes(RequestContext context, Request<?> request) {
        return needsClusterRights(context, request)
                || (request instanceof ListOffsetsRequest offsets && offsets.replicaId() >= 0)
                || (request instanceof OffsetForLeaderEpochRequest epochs && epochs.replicaId() >= 0);
    }
}
