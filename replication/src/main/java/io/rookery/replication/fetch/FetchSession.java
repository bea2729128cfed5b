package io.rookery.replication.fetch;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.replication.replica.ReplicaWatcher.Change;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that one reader follows. A fetch visits only the active ones: those that the request names, that have
 * changed, or that the last fetch left unfinished. A fetch without a session gets one for its own duration.
 */
final class FetchSession {
    static final int NO_ID = 0;
    // Each partition's records hold a file open until the response has left.
    private static final int MAX_PARTITIONS_WITH_RECORDS = 2000;
    // After so many partitions whose next batch did not fit, a response counts as full. Each try may search a file.
    private static final int MAX_MISFITS = 32;

    private final int id;
    private final int replicaId;
    private final Principal owner;
    private final boolean usesTopicIds;
    private final boolean wakesOnHighWatermark;
    private final Queue<SessionPartition> flagged = new ConcurrentLinkedQueue<>();
    // Its lock protects these four, and may be held during a read from disk.
    private final Map<FetchKey, SessionPartition> partitions = new LinkedHashMap<>();
    private final Set<SessionPartition> active = new LinkedHashSet<>();
    private final FetchByteBudget byteBudget;
    private Predicate<String> readable;
    private volatile @Nullable WaitingFetch current;
    private volatile int size;
    private volatile boolean closed;

    FetchSession(int id, FetchParams params, boolean rackAware, RateLimit throttle) {
        this.id = id;
        this.byteBudget = new FetchByteBudget(throttle);
        this.replicaId = params.replicaId();
        this.owner = params.origin().principal();
        this.readable = params.origin().readable();
        this.usesTopicIds = params.version() >= FetchKey.FIRST_VERSION_WITH_IDS;
        // A follower can hear of it with its next records, saving a round trip a write, unless consumers read from it.
        this.wakesOnHighWatermark = !params.isFromFollower() || rackAware;
    }

    int id() {
        return id;
    }

    int replicaId() {
        return replicaId;
    }

    /** Where it waits for the disk. */
    Executor readers(Scheduler scheduler) {
        return replicaId >= 0 ? scheduler.brokerReaders() : scheduler.clientReaders();
    }

    boolean belongsTo(FetchParams params) {
        return owner.equals(params.origin().principal());
    }

    boolean usesTopicIds() {
        return usesTopicIds;
    }

    int size() {
        return size;
    }

    FetchByteBudget byteBudget() {
        return byteBudget;
    }

    boolean caresAbout(Change change) {
        return switch (change) {
            case END_OFFSET, THROTTLE, RELEASE -> replicaId >= 0;
            case FOLLOWER_START_OFFSET -> false;
            case HIGH_WATERMARK, START_OFFSET, ROLE -> true;
        };
    }

    void flag(SessionPartition partition) {
        flagged.add(partition);
    }

    void wakeFor(Change change) {
        WaitingFetch fetch = current;
        // A release can wait for the next answer.
        if (fetch != null && change != Change.RELEASE && (change != Change.HIGH_WATERMARK || wakesOnHighWatermark)) {
            fetch.wake();
        }
    }

    /** Ends the wait of the fetch in progress, if there is one. */
    void hurry() {
        WaitingFetch fetch = current;
        if (fetch != null) {
            fetch.expire();
        }
    }

    synchronized void begin(WaitingFetch fetch, FetchRequest request) {
        current = fetch;
        if (closed) {
            return;
        }
        if (!readable.equals(fetch.params().origin().readable())) {
            readable = fetch.params().origin().readable();
            active.addAll(partitions.values());
        }
        for (var topic : request.topics()) {
            for (var wanted : topic.partitions()) {
                var partition = partitions.computeIfAbsent(
                        new FetchKey(topic.topic(), topic.topicId(), wanted.partition()),
                        key -> new SessionPartition(key, wanted, this));
                partition.want(wanted);
                active.add(partition);
            }
        }
        for (var topic : request.forgottenTopicsData()) {
            for (int index : topic.partitions()) {
                SessionPartition partition = partitions.remove(new FetchKey(topic.topic(), topic.topicId(), index));
                if (partition != null) {
                    active.remove(partition);
                    partition.forget();
                }
            }
        }
        size = partitions.size();
    }

    /** Makes the flagged partitions active, and tells whether all the active ones can be read on an event loop. */
    synchronized boolean gatherChanges(FetchParams params, PartitionReader reader) {
        for (SessionPartition partition = flagged.poll(); partition != null; partition = flagged.poll()) {
            if (partition.unflag()) {
                active.add(partition);
            }
        }
        byteBudget.release(active);
        for (SessionPartition partition : active) {
            if (!reader.isQuick(params, partition)) {
                return false;
            }
        }
        return true;
    }

    /** Reads the active partitions. Returns the response, or empty if the fetch does better to wait. */
    synchronized Optional<FetchResponse> read(WaitingFetch fetch, PartitionReader reader, boolean onLoop) {
        if (closed || fetch != current) {
            return Optional.of(FetchService.refusal(ErrorCode.FETCH_SESSION_ID_NOT_FOUND));
        }
        FetchParams params = fetch.params();
        List<PartitionRead> reads = new ArrayList<>(active.size());
        int bytes = 0;
        int withRecords = 0;
        int misfits = 0;
        int examinedBytes = 0;
        boolean withheld = byteBudget.hasParked();
        boolean urgent = fetch.isExpired() || partitions.isEmpty();
        for (SessionPartition partition : active) {
            boolean full = withRecords >= MAX_PARTITIONS_WITH_RECORDS || misfits >= MAX_MISFITS;
            int room = full ? 0 : params.maxBytes() - bytes;
            // On a loop there was nothing to examine a moment ago, but records may have come since.
            boolean mayExamine = !onLoop && examinedBytes < UnexpiredReader.MAX_EXAMINED_BYTES;
            PartitionRead read = reader.read(fetch, partition, room, bytes == 0, mayExamine);
            examinedBytes += read.examinedBytes();
            reads.add(read);
            bytes += read.bytes();
            withRecords += read.bytes() > 0 ? 1 : 0;
            misfits += read.didNotFit(room) ? 1 : 0;
            withheld |= read.withheld();
            urgent |= read.more()
                    || PartitionRead.isRedirection(read.answer())
                    || (params.isFromFollower() && followerNeeds(read));
        }
        urgent |= byteBudget.settle();
        boolean awaitsRemote = awaitsRemote(fetch, reads);
        if (!awaitsRemote && (urgent || bytes >= params.minBytes())) {
            for (PartitionRead read : reads) {
                reader.countExpired(read);
                if (params.isFromFollower()) {
                    read.partition().reportCopy(read);
                } else {
                    read.partition().report(read, fetch.listener());
                }
            }
            return Optional.of(respond(reads, fetch));
        }
        reads.forEach(read -> read.answer().release());
        if (withheld) {
            fetch.wakeAfter(byteBudget.waitMillis());
        }
        return Optional.empty();
    }

    private boolean followerNeeds(PartitionRead read) {
        return wakesOnHighWatermark
                ? read.partition().isNews(read.answer())
                : read.partition().raisesStartOffset(read.answer());
    }

    private static boolean awaitsRemote(WaitingFetch fetch, List<PartitionRead> reads) {
        RemoteReads remote = fetch.remoteReads();
        return remote != null
                && remote.shouldWait(
                        reads.stream().anyMatch(read -> read.bytes() > 0 || PartitionRead.isRedirection(read.answer())))
                && !fetch.isHurried();
    }

    private FetchResponse respond(List<PartitionRead> reads, WaitingFetch fetch) {
        RemoteReads remote = fetch.remoteReads();
        List<PartitionRead> news = new ArrayList<>(reads.size());
        for (PartitionRead read : reads) {
            SessionPartition partition = read.partition();
            if (!fetch.isIncremental() || partition.isNews(read.answer())) {
                news.add(read);
                partition.sent(read.answer());
            }
            if (read.withheld()) {
                byteBudget.park(partition);
            } else {
                byteBudget.drop(partition);
            }
            if (!read.isUnfinished() && (remote == null || !remote.concern(partition))) {
                active.remove(partition);
            } else if (read.bytes() > 0) {
                // It goes to the back, so that a full response cannot starve the others.
                active.remove(partition);
                active.add(partition);
            }
        }
        current = null;
        List<FetchResponse.Topic> topics = FetchKey.groupRuns(
                news,
                read -> read.partition().key(),
                PartitionRead::answer,
                (key, answers) -> new FetchResponse.Topic(key.topic(), key.topicId(), answers));
        return FetchResponse.builder().sessionId(id).responses(topics).build();
    }

    void close() {
        closed = true;
        hurry();
        synchronized (this) {
            partitions.values().forEach(SessionPartition::forget);
            partitions.clear();
            active.clear();
        }
    }
}
