package io.rookery.replication.follower;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies partitions from one leader over one connection, one request at a time. Its channel's loop owns its state. */
final class ReplicaFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaFetcher.class);

    private static final long NOTE_FETCHES_MILLIS = 5000;
    private static final long SUSPENDED_PAUSE_MILLIS = 2000;
    private static final int PARTITIONS_PER_MILLISECOND_OF_PAUSE = 20;
    private static final int LARGE_REQUEST_PARTITIONS = 1000;

    private final FetcherContext context;
    private final Address leader;
    private final RequestChannel channel;
    private final LongSupplier brokerEpoch;
    private final Clock clock;
    private final Scheduler scheduler;
    private final FollowerSession session;
    private final FollowerThrottle throttle;
    private final FollowerStartOffsets startOffsets;
    private final OffsetOutOfRangeHandler outOfRangeHandler;
    private final FetchBackoff backoff;
    private final Map<TopicPartition, PartitionFetchState> assigned = new HashMap<>();
    // Assigned and not pausing, but yet to enter the session.
    private final List<PartitionFetchState> ready = new ArrayList<>();
    private boolean busy;
    private boolean throttleChanged;
    private long nextNoteMillis;
    private Timer throttleTimer = Timer.NONE;
    private volatile boolean closed;

    ReplicaFetcher(FetcherContext context, Address leader, RequestChannel channel) {
        this.context = context;
        this.leader = leader;
        this.channel = channel;
        this.brokerEpoch = context.brokerEpoch();
        this.clock = context.clock();
        this.scheduler = context.scheduler();
        this.session = new FollowerSession(context.brokerId(), context.config());
        this.throttle = new FollowerThrottle(context.brokerId(), context.throttle(), session);
        this.startOffsets = new FollowerStartOffsets(session, channel.loop());
        this.outOfRangeHandler = new OffsetOutOfRangeHandler(context.brokerId(), channel, scheduler.diskWorkers());
        this.backoff = new FetchBackoff(context.config().maxBackoffMillis());
    }

    /** Any thread may call it. The removals come first. */
    void change(List<TopicPartition> removed, List<PartitionFetchState> added) {
        channel.loop().execute(() -> {
            removed.stream().map(assigned::remove).filter(Objects::nonNull).forEach(throttle::remove);
            added.forEach(partition -> assigned.put(partition.replica().id(), partition));
            // Seen level just after it has left the ISR, a follower would be waited for as one that is about to join.
            Map<Boolean, List<PartitionFetchState>> byFull = added.stream()
                    .collect(Collectors.partitioningBy(
                            partition -> partition.lags() && partition.replica().sparesCopying()));
            byFull.getOrDefault(true, List.of()).forEach(partition -> admitAfter(SUSPENDED_PAUSE_MILLIS, partition));
            admit(byFull.getOrDefault(false, List.of()));
        });
    }

    /** Any thread may call it. */
    void onThrottleChanged() {
        channel.loop().execute(() -> {
            throttleChanged = true;
            fetchIfIdle();
        });
    }

    void close() {
        closed = true;
        channel.close();
    }

    private void admit(List<PartitionFetchState> partitions) {
        ready.addAll(partitions);
        fetchIfIdle();
    }

    private void fetchIfIdle() {
        if (!busy) {
            fetch();
        }
    }

    private void fetch() {
        if (!ready.isEmpty()) {
            ready.stream().filter(this::isAssigned).forEach(throttle::add);
            ready.clear();
        }
        if (throttleChanged) {
            throttleChanged = false;
            throttle.review(assigned.values());
        }
        long throttleMillis = closed ? Long.MAX_VALUE : throttle.beginRound();
        busy = !closed && !session.isEmpty();
        if (busy) {
            flushWhatIsDue()
                    .thenCompose(flushed -> session.isEmpty() ? completedFuture(null) : send(throttleMillis))
                    .whenComplete(this::fetchAgain);
        } else if (throttleMillis != Long.MAX_VALUE) {
            throttleTimer.cancel();
            throttleTimer = scheduler.after(throttleMillis, () -> channel.loop().execute(this::fetchIfIdle));
        }
    }

    /** A fetch acknowledges each log's end, so a partition that cannot be flushed when that is due stays out of it. */
    private CompletionStage<?> flushWhatIsDue() {
        List<PartitionFetchState> due = new ArrayList<>(0);
        for (PartitionFetchState partition : session.namedInNextRequest()) {
            if (partition.replica().isFlushDueBeforeFetch()) {
                due.add(partition);
            }
        }
        return due.isEmpty() ? completedFuture(null) : flush(due);
    }

    /** The flushes run side by side, and only the last to end wakes the loop. */
    private CompletionStage<?> flush(List<PartitionFetchState> partitions) {
        var ended = new CompletableFuture<Void>();
        CompletionStage<?> onLoop =
                ended.thenRunAsync(() -> partitions.forEach(this::pauseIfUnflushed), channel.loop());
        var left = new AtomicInteger(partitions.size());
        for (PartitionFetchState partition : partitions) {
            scheduler.diskWorkers().execute(() -> {
                try {
                    partition.replica().log().flush();
                } catch (ApiException refusal) {
                    LOG.debug("Cannot flush {}: {}", partition.replica().id(), refusal.getMessage());
                } finally {
                    if (left.decrementAndGet() == 0) {
                        ended.complete(null);
                    }
                }
            });
        }
        return onLoop;
    }

    private void pauseIfUnflushed(PartitionFetchState partition) {
        if (isAssigned(partition) && partition.replica().isFlushDueBeforeFetch()) {
            pause(partition, ErrorCode.KAFKA_STORAGE_ERROR);
        }
    }

    private CompletionStage<Void> send(long throttleMillis) {
        FetchRequest request =
                session.nextRequest(brokerEpoch.getAsLong(), Math.min(throttleMillis, startOffsets.maxWaitMillis()));
        return channel.send(request, session.version()).thenCompose(this::receive);
    }

    private void fetchAgain(@Nullable Object done, @Nullable Throwable failure) {
        if (failure == null) {
            noteIdleFetches();
            throttle.endRound();
            backoff.reset();
            fetch();
            return;
        }
        // A failure can come from a worker too.
        channel.loop().execute(() -> {
            if (!closed && backoff.isAboutToPeak()) {
                LOG.warn(
                        "Cannot fetch from the leader at {}, and will keep trying: {}",
                        leader,
                        Stages.cause(failure).toString());
            }
            throttle.endRound();
            session.reset();
            // The next request names every partition, and building it again and again would take the loop from clients.
            long pauseMillis = Math.max(backoff.nextMillis(), assigned.size() / PARTITIONS_PER_MILLISECOND_OF_PAUSE);
            scheduler.after(pauseMillis, () -> channel.loop().execute(this::retry));
        });
    }

    /** A large request is not built for a leader that may be dead: its successor's election needs the time. */
    private void retry() {
        if (closed || assigned.size() < LARGE_REQUEST_PARTITIONS) {
            fetch();
        } else {
            channel.send(ApiVersionsRequest.DEFAULT, 0).whenComplete((answer, failure) -> {
                if (failure == null) {
                    fetch();
                } else {
                    fetchAgain(null, failure);
                }
            });
        }
    }

    /** A leader says nothing of a partition that has no news, but that was fetched all the same. */
    private void noteIdleFetches() {
        long nowMillis = clock.monotonicMillis();
        if (nowMillis >= nextNoteMillis) {
            nextNoteMillis = nowMillis + NOTE_FETCHES_MILLIS;
            assigned.values().stream()
                    .filter(partition -> partition.hasHeard() && !partition.lags() && session.contains(partition))
                    .forEach(partition -> partition.replica().log().noteFetch());
        }
    }

    /** The stage completes on the loop when the next request may go. */
    private CompletionStage<Void> receive(FetchResponse response) {
        if (response.errorCode() != ErrorCode.NONE) {
            throw new ApiException(response.errorCode(), "the leader answered " + response.errorCode());
        }
        session.answered(response);
        List<FetchedPartition> fetchedPartitions = new ArrayList<>();
        boolean quick = true;
        for (var topic : response.responses()) {
            for (var answer : topic.partitions()) {
                PartitionFetchState partition =
                        session.find(new FetchKey(topic.topic(), topic.topicId(), answer.partitionIndex()));
                if (partition != null) {
                    var fetched = new FetchedPartition(partition, answer, context.isSuspended(partition.replica()));
                    fetchedPartitions.add(fetched);
                    quick &= fetched.isQuick();
                }
            }
        }
        if (quick) {
            return conclude(fetchedPartitions, apply(fetchedPartitions, response));
        }
        return CompletableFuture.supplyAsync(() -> applySlowly(fetchedPartitions, response), scheduler.diskWorkers())
                .thenComposeAsync(outcomes -> conclude(fetchedPartitions, outcomes), channel.loop());
    }

    private static List<ErrorCode> applySlowly(List<FetchedPartition> fetchedPartitions, FetchResponse response) {
        fetchedPartitions.forEach(FetchedPartition::announce);
        return apply(fetchedPartitions, response);
    }

    private static List<ErrorCode> apply(List<FetchedPartition> fetchedPartitions, FetchResponse response) {
        try {
            List<ErrorCode> outcomes = new ArrayList<>(fetchedPartitions.size());
            for (FetchedPartition fetched : fetchedPartitions) {
                outcomes.add(fetched.apply());
            }
            return outcomes;
        } finally {
            response.release();
        }
    }

    private CompletionStage<Void> conclude(List<FetchedPartition> fetchedPartitions, List<ErrorCode> outcomes) {
        List<PartitionFetchState> outOfRange = new ArrayList<>(0);
        List<PartitionFetchState> offloaded = new ArrayList<>(0);
        for (int i = 0; i < fetchedPartitions.size(); i++) {
            PartitionFetchState partition = fetchedPartitions.get(i).partition();
            ErrorCode outcome = outcomes.get(i);
            if (outcome == ErrorCode.NONE) {
                partition.backoff().reset();
                partition.heardOf(fetchedPartitions.get(i).answer().highWatermark());
                throttle.onFetched(partition, fetchedPartitions.get(i).bytes());
                startOffsets.storeIfRaised(partition);
                session.moved(partition);
                if (fetchedPartitions.get(i).suspended() && isAssigned(partition)) {
                    throttle.remove(partition);
                    admitAfter(SUSPENDED_PAUSE_MILLIS, partition);
                }
            } else if (outcome == ErrorCode.OFFSET_MOVED_TO_TIERED_STORAGE && isAssigned(partition)) {
                throttle.remove(partition);
                offloaded.add(partition);
            } else if (isAssigned(partition)) {
                pause(partition, outcome);
                if (outcome == ErrorCode.OFFSET_OUT_OF_RANGE) {
                    outOfRange.add(partition);
                }
            }
        }
        if (!offloaded.isEmpty()) {
            skipOffloaded(offloaded);
        }
        return outOfRange.isEmpty()
                ? completedFuture(null)
                : outOfRangeHandler.repair(outOfRange).thenRunAsync(() -> {}, channel.loop());
    }

    /** They stay out of the fetches meanwhile, so that slow remote storage holds up no other partition. */
    private void skipOffloaded(List<PartitionFetchState> partitions) {
        outOfRangeHandler
                .skipOffloaded(partitions)
                .forEach((partition, skipped) -> skipped.whenCompleteAsync(
                        (done, failure) -> {
                            if (failure != null && partition.backoff().isAboutToPeak()) {
                                LOG.warn(
                                        "Cannot begin {} from remote storage, and will keep trying: {}",
                                        partition.replica().id(),
                                        Stages.cause(failure).getMessage());
                            }
                            admitAfter(partition.backoff().nextMillis(), partition);
                        },
                        channel.loop()));
    }

    private void pause(PartitionFetchState partition, ErrorCode error) {
        if (partition.backoff().isAboutToPeak() && !isPassing(error)) {
            LOG.warn(
                    "Cannot copy {} from the leader at {}, and will keep trying: {}",
                    partition.replica().id(),
                    leader,
                    error);
        }
        throttle.remove(partition);
        admitAfter(partition.backoff().nextMillis(), partition);
    }

    private void admitAfter(long millis, PartitionFetchState partition) {
        scheduler.after(millis, () -> channel.loop().execute(() -> admit(List.of(partition))));
    }

    private boolean isAssigned(PartitionFetchState partition) {
        return partition.equals(assigned.get(partition.replica().id()));
    }

    /** Whether the error only means that one of the two brokers has yet to hear from the controller. */
    private static boolean isPassing(ErrorCode error) {
        return switch (error) {
            case NOT_LEADER_OR_FOLLOWER,
                    FENCED_LEADER_EPOCH,
                    UNKNOWN_LEADER_EPOCH,
                    UNKNOWN_TOPIC_OR_PARTITION,
                    UNKNOWN_TOPIC_ID,
                    INCONSISTENT_TOPIC_ID -> true;
            default -> false;
        };
    }
}
