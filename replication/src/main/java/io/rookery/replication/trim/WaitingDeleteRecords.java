package io.rookery.replication.trim;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.FollowerPosition;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.ReplicaWatcher.Change;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A raised start offset, from the leader's memory to every live replica's disk, and to its remote storage. */
final class WaitingDeleteRecords implements ReplicaWatcher {
    private final Replica replica;
    private final long offset;
    private final ClusterView cluster;
    private final Scheduler scheduler;
    private final CompletableFuture<DeleteRecordsResult> outcome = new CompletableFuture<>();
    private final CompletionStage<Void> remote;
    private volatile boolean stored;
    private volatile boolean storedRemotely;

    WaitingDeleteRecords(
            Replica replica, long offset, CompletionStage<Void> remote, ClusterView cluster, Scheduler scheduler) {
        this.remote = remote;
        this.replica = replica;
        this.offset = offset;
        this.cluster = cluster;
        this.scheduler = scheduler;
    }

    CompletionStage<DeleteRecordsResult> start(long timeoutMillis) {
        unlessRefused(remote, () -> {
            storedRemotely = true;
            checkSoon();
        });
        unlessRefused(replica.log().storeStartOffset(), () -> awaitFollowers(timeoutMillis));
        return outcome;
    }

    private void unlessRefused(CompletionStage<Void> step, Runnable next) {
        step.whenComplete((done, failure) -> {
            if (failure == null) {
                next.run();
            } else {
                outcome.complete(DeleteRecordsResult.refused(
                        Stages.cause(failure) instanceof ApiException refusal
                                ? refusal.code()
                                : ErrorCode.UNKNOWN_SERVER_ERROR));
            }
        });
    }

    @Override
    public void changed(Change change) {
        if (change == Change.FOLLOWER_START_OFFSET || change == Change.ROLE) {
            checkSoon();
        }
    }

    void checkSoon() {
        if (stored) {
            scheduler.workers().execute(() -> check(false));
        }
    }

    private void awaitFollowers(long timeoutMillis) {
        stored = true;
        replica.watch(this);
        Timer timer = scheduler.after(timeoutMillis, () -> scheduler.workers().execute(() -> check(true)));
        outcome.thenRun(() -> {
            timer.cancel();
            replica.unwatch(this);
        });
        check(timeoutMillis <= 0);
    }

    private void check(boolean timeIsUp) {
        LeaderAndEpoch term = replica.term();
        long lowWatermark = replica.followers().all().stream()
                .filter(follower -> cluster.isLive(follower.brokerId()))
                .mapToLong(FollowerPosition::startOffset)
                .reduce(replica.log().startOffset(), Math::min);
        if (!replica.isLeader()) {
            outcome.complete(DeleteRecordsResult.refused(ErrorCode.NOT_LEADER_OR_FOLLOWER));
        } else if (lowWatermark >= offset && storedRemotely && term.equals(replica.term())) {
            outcome.complete(new DeleteRecordsResult(ErrorCode.NONE, lowWatermark));
        } else if (timeIsUp) {
            outcome.complete(new DeleteRecordsResult(ErrorCode.REQUEST_TIMED_OUT, lowWatermark));
        }
    }
}
