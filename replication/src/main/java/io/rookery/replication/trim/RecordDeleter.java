package io.rookery.replication.trim;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Scheduler;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** Raises leaders' start offsets. Any thread may call it. */
public final class RecordDeleter {
    private static final long HIGH_WATERMARK = -1;

    private final Replicas replicas;
    private final ClusterView cluster;
    private final Scheduler scheduler;
    private final Set<WaitingDeleteRecords> waiting = Collections.synchronizedSet(new LinkedHashSet<>());

    public RecordDeleter(Replicas replicas, ClusterView cluster, Scheduler scheduler) {
        this.replicas = replicas;
        this.cluster = cluster;
        this.scheduler = scheduler;
    }

    /**
     * The stage completes, never exceptionally, once every live replica has stored the start offset or the time is up.
     */
    public CompletionStage<DeleteRecordsResult> trim(TopicPartition id, long offset, long timeoutMillis) {
        try {
            Replica replica = replicas.get(id);
            long startOffset = checked(replica, offset);
            CompletionStage<Void> remote = replica.remote().trim(startOffset);
            replica.log().raiseStartOffset(startOffset);
            replica.announce(ReplicaWatcher.Change.START_OFFSET);
            var deletion = new WaitingDeleteRecords(replica, startOffset, remote, cluster, scheduler);
            waiting.add(deletion);
            return deletion.start(timeoutMillis).whenComplete((outcome, failure) -> waiting.remove(deletion));
        } catch (ApiException refusal) {
            return completedFuture(DeleteRecordsResult.refused(refusal.code()));
        }
    }

    /** Turns the request for the high watermark into that offset, if this broker leads. */
    public long resolve(TopicPartition id, long offset) {
        return offset != HIGH_WATERMARK
                ? offset
                : replicas.find(id)
                        .filter(Replica::isLeader)
                        .map(replica -> replica.log().highWatermark())
                        .orElse(offset);
    }

    /** A follower that has died is no longer waited for. */
    public void onBrokersChanged() {
        waiting.forEach(WaitingDeleteRecords::checkSoon);
    }

    private static long checked(Replica replica, long asked) {
        replica.requireLeader(LeaderAndEpoch.NO_EPOCH);
        replica.requireNotWithheld();
        if (!replica.policy().trimmable()) {
            throw new ApiException(
                    ErrorCode.POLICY_VIOLATION, "The cleanup.policy of " + replica.id() + " lacks delete.");
        }
        long highWatermark = replica.log().highWatermark();
        long offset = asked == HIGH_WATERMARK ? highWatermark : asked;
        if (offset < 0 || offset > highWatermark) {
            throw new ApiException(
                    ErrorCode.OFFSET_OUT_OF_RANGE, "The offset must lie between 0 and " + highWatermark + ".");
        }
        return offset;
    }
}
