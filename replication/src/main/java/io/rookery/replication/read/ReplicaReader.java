package io.rookery.replication.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.replica.RemoteLog;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The one way for a feature to read a partition that this broker hosts. Any thread may call it. */
public final class ReplicaReader {
    // The most that is copied on the caller's thread, which may be an event loop.
    private static final int MAX_INLINE_BYTES = 1 << 20;

    private final Clock clock;
    private final Scheduler scheduler;

    public ReplicaReader(Clock clock, Scheduler scheduler) {
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /**
     * Reads from an offset, and does not wait for new records: {@link Replica#watch} tells of those. It never throws.
     *
     * <p>The stage is already complete if the records are recent and none can have expired, so a caller that reads on
     * in a callback must not recurse without bound. Otherwise a reader thread completes it. A read may end before its
     * limits, and may hold no batch although it has moved on, so go by {@link ReplicaRead#nextOffset} and {@link
     * ReplicaRead#more}.
     *
     * <p>A failure is an {@link ApiException}:
     *
     * <ul>
     *   <li>NOT_LEADER_OR_FOLLOWER, FENCED_LEADER_EPOCH or UNKNOWN_LEADER_EPOCH: the replica was not in one and the
     *       same wanted term from before the read until after it.
     *   <li>OFFSET_OUT_OF_RANGE: the offset is below the log's start or beyond its end.
     *   <li>CORRUPT_MESSAGE: the offset is damaged. Read again later, when it may have been mended.
     *   <li>KAFKA_STORAGE_ERROR: the disk has failed, or remote storage does not answer. Read again later.
     * </ul>
     *
     * @param leaderEpoch in which this broker must lead; {@link LeaderAndEpoch#NO_EPOCH} lets a follower read too
     */
    public CompletionStage<ReplicaRead> read(Replica replica, int leaderEpoch, long offset, ReadOptions options) {
        Optional<RecordExpiry> expiry =
                options.keepsExpired() ? Optional.empty() : replica.policy().expiry();
        return readLocal(replica, leaderEpoch, offset, options, expiry)
                .exceptionallyCompose(failure -> Stages.cause(failure) instanceof ApiException refusal
                                && refusal.code() == ErrorCode.OFFSET_MOVED_TO_TIERED_STORAGE
                        ? readRemote(replica, leaderEpoch, offset, options, expiry)
                        : failedFuture(failure));
    }

    private CompletionStage<ReplicaRead> readRemote(
            Replica replica, int leaderEpoch, long offset, ReadOptions options, Optional<RecordExpiry> expiry) {
        LeaderAndEpoch term = termOf(replica, leaderEpoch);
        return replica.remote()
                .read(offset, options.maxBytes(), RemoteLog.Memory.HEAP)
                .thenApplyAsync(
                        found -> {
                            requireTerm(replica, term);
                            ReplicaRead read = found.batches().isReadable()
                                    ? ReplicaRead.copyOf(
                                            found.asRead(options.maxBytes(), true, options.isCommitted()),
                                            offset,
                                            options.isCommitted())
                                    : new ReplicaRead(List.of(), offset, found.nextOffset(), true, 0);
                            return expiry.map(rule -> read.withoutExpired(rule, clock.wallMillis()))
                                    .orElse(read);
                        },
                        scheduler.workers());
    }

    private CompletionStage<ReplicaRead> readLocal(
            Replica replica, int leaderEpoch, long offset, ReadOptions options, Optional<RecordExpiry> expiry) {
        try {
            if (expiry.isEmpty() && replica.log().isRecent(offset)) {
                int maxBytes = Math.min(options.maxBytes(), MAX_INLINE_BYTES);
                return completedFuture(readInOneTerm(replica, leaderEpoch, offset, options.isCommitted(), maxBytes));
            }
        } catch (ApiException refusal) {
            return failedFuture(refusal);
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    ReplicaRead read =
                            readInOneTerm(replica, leaderEpoch, offset, options.isCommitted(), options.maxBytes());
                    return expiry.map(rule -> read.withoutExpired(rule, clock.wallMillis()))
                            .orElse(read);
                },
                options.isForClient() ? scheduler.clientReaders() : scheduler.brokerReaders());
    }

    private static LeaderAndEpoch termOf(Replica replica, int leaderEpoch) {
        LeaderAndEpoch term =
                leaderEpoch == LeaderAndEpoch.NO_EPOCH ? replica.term() : replica.requireLeader(leaderEpoch);
        if (term.leader() == LeaderAndEpoch.NO_LEADER) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The replica of " + replica.id() + " is stopped.");
        }
        replica.requireNotWithheld();
        return term;
    }

    private static ReplicaRead readInOneTerm(
            Replica replica, int leaderEpoch, long offset, boolean isCommitted, int maxBytes) {
        LeaderAndEpoch term = termOf(replica, leaderEpoch);
        Log log = replica.log();
        LogRead found = isCommitted
                ? log.readCommitted(offset, maxBytes, true)
                : log.read(offset, log.highWatermark(), maxBytes, true);
        try {
            return ReplicaRead.copyOf(found, offset, isCommitted);
        } finally {
            found.records().release();
            // No lock is held, so only an unchanged term proves that the log was not cut under the read.
            requireTerm(replica, term);
        }
    }

    private static void requireTerm(Replica replica, LeaderAndEpoch term) {
        if (!replica.term().equals(term)) {
            throw new ApiException(
                    ErrorCode.NOT_LEADER_OR_FOLLOWER, "The term of " + replica.id() + " ended during the read.");
        }
    }
}
