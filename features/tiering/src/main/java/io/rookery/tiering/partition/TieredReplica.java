package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogPrefix;
import io.rookery.log.TimestampedOffset;
import io.rookery.log.cleaner.LogOffload;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.registry.RegistryException;
import io.rookery.replication.replica.RemoteBatches;
import io.rookery.replication.replica.RemoteLog;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.Stages;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.policy.TieringSettings;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins tiering's parts for one replica, and follows its role. Any thread may call its public methods. */
final class TieredReplica implements RemoteLog, RemoteLeader.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(TieredReplica.class);

    private final TieringContext context;
    private final Replica replica;
    private final UploadSlots slots;
    private final LogThrottle warnings;
    private final PartitionFolder folder;
    private final BucketLog bucket;
    private final Map<TieringWork, String> troubles = new ConcurrentSkipListMap<>();
    private final UploadLag lag = new UploadLag();
    private volatile int completeInEpoch = -1;
    private @Nullable RemoteLeader leader;
    private boolean isOffloading;
    private boolean closed;

    TieredReplica(TieringContext context, Replica replica, UploadSlots slots, LogThrottle warnings) {
        this.context = context;
        this.replica = replica;
        this.slots = slots;
        this.warnings = warnings;
        folder = PartitionFolder.of(
                context.broker().clusterId(),
                replica.id().topic(),
                replica.log().topicId(),
                replica.id().partition());
        bucket = new BucketLog(context, replica.log(), folder);
    }

    /** Whether tiering may have anything to do for it. */
    static boolean concerns(Replica replica) {
        TieringPolicy policy = TieringPolicy.of(replica);
        Log log = replica.log();
        // The id names the folder, so a log that lacks it is left as it is.
        return (policy.isEnabled() || policy.discards() || log.startOffset() < log.localStartOffset())
                && !log.topicId().isZero();
    }

    /** Any thread may ask. A new topic's first leader has nothing to look for. */
    boolean mayLackRemoteRecords() {
        LeaderAndEpoch term = replica.term();
        if (term.epoch() == completeInEpoch
                || !replica.isLeader()
                || replica.log().startOffset() < replica.log().endOffset()) {
            return false;
        }
        TieringPolicy policy = TieringPolicy.of(replica);
        return policy.isEnabled() && (term.epoch() > 0 || policy.awaitsRestore());
    }

    void work(boolean withRetention) {
        followRole();
        if (withRetention) {
            timeUploads();
        }
        if (leader != null) {
            leader.work(withRetention);
        }
        if (withRetention && !isOffloading && !closed) {
            isOffloading = true;
            completedFuture(new LocalRetention(context, replica, folder, bucket::latestHead))
                    .thenCompose(LocalRetention::apply)
                    .whenCompleteAsync(
                            (done, failure) -> {
                                isOffloading = false;
                                onOutcome(TieringWork.OFFLOAD, failure);
                            },
                            context.lane());
        }
    }

    void close() {
        closed = true;
        followRole();
    }

    /** Any thread may ask. */
    TieringStatus status() {
        Optional<RemoteHead> head = bucket.knownHead();
        var offload = new LogOffload(replica.log());
        long uploaded = head.map(known -> known.range().endOffset()).orElse(0L);
        long pending = replica.isLeader() && TieringPolicy.of(replica).copies()
                ? offload.bytesFrom(offload.segmentStart(uploaded))
                        - offload.bytesFrom(offload.segmentStart(Long.MAX_VALUE))
                : 0;
        return new TieringStatus(
                replica.id(),
                replica.isLeader(),
                head,
                offload.bytesFrom(0),
                Math.max(0, pending),
                timeUploads(),
                new TreeMap<>(troubles));
    }

    private long timeUploads() {
        var offload = new LogOffload(replica.log());
        long uploaded = Math.max(
                offload.segmentStart(0),
                bucket.knownHead().map(known -> known.range().endOffset()).orElse(0L));
        long closedEnd =
                replica.isLeader() && TieringPolicy.of(replica).copies() ? offload.segmentStart(Long.MAX_VALUE) : 0;
        return lag.millis(uploaded, closedEnd, context.clock().monotonicMillis());
    }

    @Override
    public CompletionStage<RemoteBatches> read(long offset, int maxBytes, Memory memory) {
        return asAnswer(() -> bucket.read(offset, maxBytes, memory)).thenApply(found -> {
            context.quotas().fetch().take(found.batches().readableBytes());
            return found;
        });
    }

    @Override
    public boolean isOverQuota() {
        return context.quotas().fetch().debtMillis() > 0;
    }

    @Override
    public long fetchWaitMillis() {
        return context.broker().settings().get(TieringSettings.FETCH_WAIT_MS);
    }

    @Override
    public CompletionStage<Optional<TimestampedOffset>> firstAtOrAfter(long timestamp, long belowOffset) {
        return asAnswer(() -> bucket.firstAtOrAfter(timestamp, belowOffset));
    }

    @Override
    public CompletionStage<Optional<TimestampedOffset>> largestTimestamp(long atLeast, long belowOffset) {
        return asAnswer(() -> bucket.largestTimestamp(atLeast, belowOffset));
    }

    @Override
    public CompletionStage<LogPrefix> prefixFrom(long offset) {
        return asAnswer(() -> bucket.prefixFrom(offset));
    }

    @Override
    public CompletionStage<Optional<EpochEnd>> uploadedEnd() {
        if (!TieringPolicy.of(replica).isEnabled()) {
            return completedFuture(Optional.empty());
        }
        Optional<RemoteHead> own = bucket.knownHead()
                .filter(head -> completeInEpoch == replica.term().epoch());
        return asAnswer(() ->
                        own.isPresent() ? completedFuture(own) : new PublishedHeads(context.store(), folder).latest())
                .thenApply(head -> Optional.of(head.map(RemoteHead::range)
                        .filter(range -> !range.isEmpty())
                        .map(range -> new EpochEnd(range.lastEpoch(), range.endOffset()))
                        .orElse(EpochEnd.UNKNOWN)));
    }

    @Override
    public CompletionStage<Void> trim(long offset) {
        if (!concerns(replica) || TieringPolicy.of(replica).discards()) {
            return completedFuture(null);
        }
        int epoch = replica.term().epoch();
        var recorded = new CompletableFuture<Void>();
        context.lane().execute(() -> {
            followRole();
            if (leader != null && leader.epoch() == epoch) {
                leader.trim(offset, recorded);
            } else {
                recorded.completeExceptionally(
                        new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The term has ended."));
            }
        });
        return recorded;
    }

    @Override
    public void onHead(RemoteHead recorded) {
        bucket.offer(recorded);
    }

    @Override
    public void onLogComplete(int epoch) {
        completeInEpoch = Math.max(completeInEpoch, epoch);
    }

    @Override
    public void onOutcome(TieringWork work, @Nullable Throwable failure) {
        if (failure == null) {
            troubles.remove(work);
            return;
        }
        Throwable cause = Stages.cause(failure);
        if (!(cause instanceof ApiException
                || cause instanceof ObjectStoreException
                || cause instanceof RegistryException)) {
            LOG.error("Tiering has failed unexpectedly for {}", replica.id(), cause);
        }
        String trouble = "%s cannot %s. %s".formatted(replica.id(), work.aim(), cause.getMessage());
        if (troubles.put(work, trouble) == null && !replica.isRemoved()) {
            warnings.log(trouble);
        }
    }

    private void followRole() {
        LeaderAndEpoch term = replica.term();
        boolean leads = !closed && term.leader() == context.broker().brokerId() && concerns(replica);
        if (leader != null && (!leads || leader.epoch() != term.epoch())) {
            leader.close();
            leader = null;
            troubles.remove(TieringWork.UPLOAD);
            troubles.remove(TieringWork.CLEANUP);
        }
        if (leader == null && leads) {
            leader = new RemoteLeader(context, replica, folder, term.epoch(), slots, this);
        }
    }

    private <T> CompletionStage<T> asAnswer(Supplier<CompletionStage<T>> question) {
        return completedFuture(question).thenCompose(Supplier::get).handle((answer, failure) -> {
            if (failure != null
                    && Stages.cause(failure) instanceof ApiException refusal
                    && refusal.code() == ErrorCode.OFFSET_OUT_OF_RANGE) {
                throw refusal;
            }
            onOutcome(TieringWork.READ, failure);
            if (failure != null) {
                throw new ApiException(
                        ErrorCode.KAFKA_STORAGE_ERROR,
                        String.valueOf(Stages.cause(failure).getMessage()));
            }
            return answer;
        });
    }
}
