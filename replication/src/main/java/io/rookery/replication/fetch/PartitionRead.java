package io.rookery.replication.fetch;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.FetchResponse;

/**
 * One look at one partition.
 *
 * @param more whether data was left for lack of room, or lies in a later segment
 * @param joining whether the reader is a follower that may be outside the ISR, whose every fetch is a chance to let it in
 * @param withheld whether the throttle kept its records back
 * @param expiredRecords how many the answer moves its reader past
 * @param examinedBytes how much was searched for those
 * @param nextOffset where the answer leaves its reader, or -1 if it has no records
 */
record PartitionRead(
        SessionPartition partition,
        FetchResponse.Partition answer,
        boolean more,
        boolean joining,
        boolean withheld,
        long expiredRecords,
        int examinedBytes,
        long nextOffset) {
    static PartitionRead withoutRecords(SessionPartition partition, FetchResponse.Partition answer) {
        return new PartitionRead(partition, answer, false, false, false, 0, 0, -1);
    }

    static PartitionRead throttled(SessionPartition partition, FetchResponse.Partition answer) {
        return new PartitionRead(partition, answer, false, false, true, 0, 0, -1);
    }

    int bytes() {
        return bytesOf(answer);
    }

    /** Whether it got nothing for lack of room in the response, rather than by its own limit. */
    boolean didNotFit(int room) {
        return more && bytes() == 0 && room < partition.wanted().partitionMaxBytes();
    }

    /** Whether the next fetch must look again even if the replica has not changed. */
    boolean isUnfinished() {
        return more || joining || bytes() > 0 || isRedirection(answer);
    }

    static int bytesOf(FetchResponse.Partition answer) {
        return answer.records() == null ? 0 : answer.records().sizeInBytes();
    }

    /** Whether the reader must do something else than go on, so that waiting for data is pointless. */
    static boolean isRedirection(FetchResponse.Partition answer) {
        return answer.errorCode() != ErrorCode.NONE
                || answer.preferredReadReplica() >= 0
                || answer.divergingEpoch().endOffset() >= 0;
    }
}
