package io.rookery.controller.topic;

import io.rookery.controller.context.ControllerContext;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;

/** How many more partitions one request may create. */
final class PartitionAllowance {
    private final int clusterLimit;
    private long inCluster;
    private long inRequest;

    PartitionAllowance(ControllerContext context) {
        clusterLimit = context.config().maxPartitions();
        inCluster = context.cluster().partitionCount();
    }

    /** To be asked before the work of placing them. A count that is wrong in itself is left to the planners. */
    void require(long count) {
        if (count <= 0 || count > TopicPlanner.MAX_NEW_PARTITIONS) {
            return;
        }
        if (inRequest + count > TopicPlanner.MAX_NEW_PARTITIONS) {
            throw new ApiException(
                    ErrorCode.POLICY_VIOLATION,
                    "One request may create at most %d partitions. Ask for this topic's in another request."
                            .formatted(TopicPlanner.MAX_NEW_PARTITIONS));
        }
        if (inCluster + count > clusterLimit) {
            throw new ApiException(
                    ErrorCode.POLICY_VIOLATION,
                    "The cluster has %d partitions, and %d more would pass its limit of %d. Delete topics, or raise the brokers' heap or rookery.max.partitions."
                            .formatted(inCluster, count, clusterLimit));
        }
        inRequest += count;
    }

    void take(int count) {
        inCluster += count;
    }
}
