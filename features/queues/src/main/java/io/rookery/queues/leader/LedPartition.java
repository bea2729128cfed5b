package io.rookery.queues.leader;

import io.rookery.api.progress.ProgressKey;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.log.Log;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.state.StoredShareState;
import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A group and a partition that this broker leads, with all that is needed to work on them. */
record LedPartition(ShareContext context, SharePartitionHost host, TopicIdPartition id, Replica replica) {
    private static final Logger LOG = LoggerFactory.getLogger(LedPartition.class);

    Log log() {
        return replica.log();
    }

    ProgressKey key() {
        return StoredShareState.ownerOf(host.groupId()).key(id.topicId(), id.index());
    }

    long nowMillis() {
        return context.clock().monotonicMillis();
    }

    long wallMillis() {
        return context.clock().wallMillis();
    }

    CompletionStage<ReplicaRead> read(long offset, ReadOptions options) {
        return context.reader().read(replica, replica.term().epoch(), offset, options);
    }

    /** What to tell a client of a stage's failure. */
    ApiError errorOf(Throwable failure) {
        if (Stages.cause(failure) instanceof ApiException refusal) {
            return refusal.error();
        }
        LOG.warn("A step failed for {}", this, failure);
        return new ApiError(
                ErrorCode.UNKNOWN_SERVER_ERROR, "A step has failed on the broker, whose log has the cause.");
    }

    ApiException notLeader() {
        return new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker does not lead " + replica.id() + ".");
    }

    @Override
    public String toString() {
        return "share group " + Quoting.quote(host.groupId()) + " in " + replica.id();
    }
}
