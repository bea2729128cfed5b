package io.rookery.replication.fetch;

import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.FollowerPosition;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/** Answers one partition of a fetch. */
final class PartitionReader {
    private static final int FIRST_VERSION_WITH_STORAGE_ERROR = 6;
    private static final int FIRST_VERSION_WITH_ZSTD = 10;
    private static final int FIRST_VERSION_WITH_HINTS = 16;

    private final Replicas replicas;
    private final ClusterView cluster;
    private final boolean rackAware;
    private final UnexpiredReader unexpired;
    private final AtomicLong remoteBytes = new AtomicLong();
    private final Function<FetchKey, Replica> lookUp = this::lookUp;
    private volatile ObjLongConsumer<String> expiryListener = (topic, records) -> {};

    PartitionReader(Replicas replicas, ClusterView cluster, boolean rackAware, Clock clock) {
        this.replicas = replicas;
        this.cluster = cluster;
        this.rackAware = rackAware;
        this.unexpired = new UnexpiredReader(clock);
    }

    void onExpired(ObjLongConsumer<String> listener) {
        expiryListener = listener;
    }

    /** For a read that is being answered. A fetch that waits reads the same records many times. */
    void countExpired(PartitionRead read) {
        if (read.expiredRecords() > 0) {
            resolve(read.partition().key()).ifPresent(id -> expiryListener.accept(id.topic(), read.expiredRecords()));
        }
    }

    /** Whether {@link #read} may run on an event loop. */
    boolean isQuick(FetchParams params, SessionPartition partition) {
        try {
            Replica replica = partition.replica(lookUp);
            long offset = partition.wanted().fetchOffset();
            return replica.log().isRecent(offset)
                    && (expiryFor(params, replica).isEmpty()
                            || offset >= replica.log().highWatermark());
        } catch (ApiException refusal) {
            return true;
        }
    }

    /**
     * Only the first read for a request counts as a follower's progress: it may have died since.
     *
     * @param mayExamine if not, records that may have expired are left for the next fetch
     */
    PartitionRead read(
            WaitingFetch fetch, SessionPartition partition, int room, boolean atLeastOneBatch, boolean mayExamine) {
        FetchParams params = fetch.params();
        try {
            if (params.origin().isLimited()) {
                requireReadable(params.origin(), partition.key());
            }
            Replica replica = partition.replica(lookUp);
            FetchRequest.Partition wanted = partition.wanted();
            LeaderAndEpoch term = params.needsLeader()
                    ? replica.requireLeader(wanted.currentLeaderEpoch())
                    : replica.requireEpoch(wanted.currentLeaderEpoch());
            requireServable(params, replica, term);
            var answer = FetchResponse.Partition.builder().partitionIndex(wanted.partition());
            if (redirects(params, replica, wanted, answer)) {
                return PartitionRead.withoutRecords(
                        partition, withOffsets(params, replica.log(), answer).build());
            }
            if (params.isFromFollower() && fetch.isFirstRead()) {
                partition.seenInSync(recordProgress(params, replica, term, wanted));
                if (partition.takeNewStartOffset()) {
                    replica.announce(ReplicaWatcher.Change.FOLLOWER_START_OFFSET);
                }
            }
            Log log = replica.log();
            long limit = params.limitIn(log);
            int maxBytes = Math.max(0, Math.min(room, wanted.partitionMaxBytes()));
            FetchByteBudget byteBudget = partition.byteBudget();
            boolean throttled =
                    byteBudget.isLimited() && wanted.fetchOffset() < limit && isThrottled(params, replica, term);
            if (throttled && byteBudget.left() == 0) {
                return PartitionRead.throttled(
                        partition,
                        withOffsets(params, log, answer).records(Records.EMPTY).build());
            }
            Optional<RecordExpiry> expiry = expiryFor(params, replica);
            UnexpiredReader.Outcome filtered = null;
            LogRead read;
            if (expiry.isEmpty()) {
                int allowed = throttled ? Math.min(maxBytes, byteBudget.left()) : maxBytes;
                read = batches(fetch, partition, replica, wanted.fetchOffset(), allowed, atLeastOneBatch);
            } else if (mayExamine) {
                BatchSource source =
                        (from, bytes, atLeastOne) -> batches(fetch, partition, replica, from, bytes, atLeastOne);
                filtered = unexpired.read(
                        params, replica, source, expiry.get(), wanted.fetchOffset(), maxBytes, atLeastOneBatch);
                read = filtered.read();
            } else {
                read = batches(fetch, partition, replica, wanted.fetchOffset(), 0, false);
            }
            if (throttled) {
                byteBudget.use(read.records().sizeInBytes());
            }
            withRecords(read, withOffsets(params, log, answer));
            // No lock is held, so only an unchanged term proves that the log was not cut under the read.
            if (!replica.term().equals(term)) {
                read.records().release();
                throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The term ended during the read.");
            }
            return new PartitionRead(
                    partition,
                    answer.build(),
                    read.more(),
                    params.isFromFollower() && !partition.wasSeenInSync(),
                    false,
                    filtered == null ? 0 : filtered.expiredRecords(),
                    filtered == null ? 0 : filtered.examinedBytes(),
                    read.nextOffset());
        } catch (ApiException refusal) {
            if (refusal.code() == ErrorCode.CORRUPT_MESSAGE) {
                return awaitingRepair(params, partition);
            }
            return PartitionRead.withoutRecords(partition, refusal(params, partition.key(), refusal.code()));
        }
    }

    /** A follower is refused remote records, and goes on after them. */
    private LogRead batches(
            WaitingFetch fetch,
            SessionPartition partition,
            Replica replica,
            long offset,
            int maxBytes,
            boolean atLeastOneBatch) {
        while (true) {
            try {
                return offset < replica.log().localStartOffset()
                                && offset >= replica.log().startOffset()
                                && !fetch.params().isFromFollower()
                        ? fetch.remoteReads(remoteBytes).read(partition, replica, offset, maxBytes, atLeastOneBatch)
                        : fetch.params().read(replica.log(), offset, maxBytes, atLeastOneBatch);
            } catch (ApiException refusal) {
                // The segment may have been offloaded just now.
                if (refusal.code() != ErrorCode.OFFSET_MOVED_TO_TIERED_STORAGE
                        || fetch.params().isFromFollower()) {
                    throw refusal;
                }
            }
        }
    }

    /** Replicas keep the same bytes, so followers get every record. */
    private static Optional<RecordExpiry> expiryFor(FetchParams params, Replica replica) {
        return params.isFromFollower() ? Optional.empty() : replica.policy().expiry();
    }

    /** The reader waits as it would for new records. The repair wakes it, and so does a change of leader. */
    private PartitionRead awaitingRepair(FetchParams params, SessionPartition partition) {
        var answer = FetchResponse.Partition.builder()
                .partitionIndex(partition.wanted().partition());
        try {
            withOffsets(params, partition.replica(lookUp).log(), answer).records(Records.EMPTY);
            return PartitionRead.withoutRecords(partition, answer.build());
        } catch (ApiException gone) {
            return PartitionRead.withoutRecords(partition, refusal(params, partition.key(), gone.code()));
        }
    }

    private void requireReadable(FetchOrigin origin, FetchKey key) {
        if (!origin.readable()
                .test(resolve(key).orElseThrow(PartitionReader::unknownId).topic())) {
            throw new ApiException(ErrorCode.TOPIC_AUTHORIZATION_FAILED, "The reader may not read the topic.");
        }
    }

    private static boolean isThrottled(FetchParams params, Replica replica, LeaderAndEpoch term) {
        return params.isFromFollower()
                && (replica.throttle().limits(params.replicaId())
                        || replica.policy()
                                .throttledLeaders()
                                .contains(replica.id().partition(), term.leader()))
                && !replica.followers().awaits(params.replicaId());
    }

    private static void requireServable(FetchParams params, Replica replica, LeaderAndEpoch term) {
        if (term.leader() == LeaderAndEpoch.NO_LEADER) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The replica is stopped.");
        }
        replica.requireNotWithheld();
        if (params.version() < FIRST_VERSION_WITH_ZSTD
                && replica.policy()
                        .batches()
                        .compression()
                        .filter(compression -> compression.codec() == Codec.ZSTD)
                        .isPresent()) {
            throw new ApiException(
                    ErrorCode.UNSUPPORTED_COMPRESSION_TYPE, "The topic uses zstd, which this client cannot read.");
        }
    }

    /** Fills in the answer if the reader must first cut its log, or read from another broker. */
    private boolean redirects(
            FetchParams params,
            Replica replica,
            FetchRequest.Partition wanted,
            FetchResponse.Partition.Builder answer) {
        if (wanted.lastFetchedEpoch() >= 0) {
            EpochEnd end = replica.log().endOfEpoch(wanted.lastFetchedEpoch());
            if (end.endOffset() < 0 || wanted.fetchOffset() < replica.log().startOffset()) {
                throw outOfRange();
            }
            if (end.epoch() < wanted.lastFetchedEpoch() || end.endOffset() < wanted.fetchOffset()) {
                answer.divergingEpoch(new FetchResponse.EpochEnd(end.epoch(), end.endOffset()));
                return true;
            }
        }
        if (!rackAware || params.isFromFollower() || params.rack().isEmpty()) {
            return false;
        }
        Optional<Integer> nearer = followerInRack(replica, params.rack(), wanted.fetchOffset());
        nearer.ifPresent(answer::preferredReadReplica);
        return nearer.isPresent();
    }

    private Optional<Integer> followerInRack(Replica replica, String rack, long offset) {
        if (cluster.rackOf(replica.term().leader()).equals(Optional.of(rack))) {
            return Optional.empty();
        }
        return replica.followers().inSync().stream()
                .filter(follower -> follower.startOffset() <= offset && offset <= follower.endOffset())
                .filter(follower -> cluster.rackOf(follower.brokerId()).equals(Optional.of(rack)))
                .max(Comparator.comparingLong(FollowerPosition::endOffset))
                .map(FollowerPosition::brokerId);
    }

    private static boolean recordProgress(
            FetchParams params, Replica replica, LeaderAndEpoch term, FetchRequest.Partition wanted) {
        if (wanted.fetchOffset() < replica.log().startOffset()
                || wanted.fetchOffset() > replica.log().endOffset()) {
            throw outOfRange();
        }
        return replica.recordFetch(
                term,
                new FollowerPosition(
                        params.replicaId(), params.brokerEpoch(), wanted.logStartOffset(), wanted.fetchOffset()));
    }

    private static FetchResponse.Partition.Builder withOffsets(
            FetchParams params, Log log, FetchResponse.Partition.Builder answer) {
        if (params.isFromFollower() && !log.releases().isEmpty()) {
            answer.releasedHolds(log.releases().entrySet().stream()
                    .map(release -> new FetchResponse.Hold(release.getKey(), release.getValue()))
                    .toList());
        }
        return answer.lastStableOffset(log.lastStableOffset())
                .highWatermark(log.highWatermark())
                .logStartOffset(log.startOffset())
                .abortedTransactions(params.readCommitted() ? List.of() : null);
    }

    private static void withRecords(LogRead read, FetchResponse.Partition.Builder answer) {
        answer.records(read.records());
        if (!read.aborts().isEmpty()) {
            answer.abortedTransactions(read.aborts().stream()
                    .map(abort -> new FetchResponse.AbortedTransaction(abort.producerId(), abort.firstOffset()))
                    .toList());
        }
    }

    private FetchResponse.Partition refusal(FetchParams params, FetchKey key, ErrorCode error) {
        boolean tooNew = error == ErrorCode.KAFKA_STORAGE_ERROR && params.version() < FIRST_VERSION_WITH_STORAGE_ERROR;
        LeaderAndEpoch hint = params.version() < FIRST_VERSION_WITH_HINTS
                ? LeaderAndEpoch.UNKNOWN
                : resolve(key).map(id -> replicas.leaderHint(id, error)).orElse(LeaderAndEpoch.UNKNOWN);
        return FetchResponse.Partition.builder()
                .partitionIndex(key.partition())
                .errorCode(tooNew ? ErrorCode.NOT_LEADER_OR_FOLLOWER : error)
                .highWatermark(-1)
                .currentLeader(new FetchResponse.Leader(hint.leader(), hint.epoch()))
                .build();
    }

    private Replica lookUp(FetchKey key) {
        Replica replica = replicas.get(resolve(key).orElseThrow(PartitionReader::unknownId));
        Uuid stored = replica.log().topicId();
        if (!key.topicId().isZero() && !stored.isZero() && !stored.equals(key.topicId())) {
            throw new ApiException(ErrorCode.INCONSISTENT_TOPIC_ID, "The log belongs to another topic of this name.");
        }
        return replica;
    }

    private Optional<TopicPartition> resolve(FetchKey key) {
        Optional<String> topic = key.topic().isEmpty() ? cluster.topicName(key.topicId()) : Optional.of(key.topic());
        return topic.map(name -> new TopicPartition(name, key.partition()));
    }

    private static ApiException unknownId() {
        return new ApiException(ErrorCode.UNKNOWN_TOPIC_ID, "No topic has this id.");
    }

    private static ApiException outOfRange() {
        return new ApiException(ErrorCode.OFFSET_OUT_OF_RANGE, "The offset is outside the log.");
    }
}
