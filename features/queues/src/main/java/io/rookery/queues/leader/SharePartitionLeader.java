package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.progress.OpenedProgress;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.queues.state.Acknowledgements;
import io.rookery.queues.state.Acquisition;
import io.rookery.queues.state.SharePartition;
import io.rookery.queues.state.StoredShareState;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A group's partition from its first use on this leader until the leadership ends or nobody has used it for a minute.
 * It loads the state on demand, and again after a failure, and has the partition's one timer.
 */
public final class SharePartitionLeader {
    private static final Logger LOG = LoggerFactory.getLogger(SharePartitionLeader.class);
    private static final int IDLE_MILLIS = 60_000;
    // For one that was only asked about, and has never been loaded.
    private static final int UNUSED_MILLIS = 5000;
    private static final int LOAD_TIMEOUT_MILLIS = 15_000;
    private static final int FIRST_PAUSE_MILLIS = 50;
    private static final int LONGEST_PAUSE_MILLIS = 3200;

    private final LedPartition led;
    private final ReplicaWatcher watcher = this::onReplicaChange;
    private final AtomicBoolean wakeUpQueued = new AtomicBoolean();
    private final List<Consumer<ApiError>> awaitingLoad = new ArrayList<>(0);
    // Set at once when the replica steps down, since it may lead again, with another log, before a task has run here.
    private volatile boolean deposed;
    private @Nullable LoadedSharePartition loaded;
    private @Nullable CompletableFuture<OpenedProgress> opening;
    // Callbacks of earlier loads see that it has moved on.
    private int load;
    private boolean loading;
    // While it loads, when that times out; otherwise when it may load again.
    private long loadDeadlineMillis;
    private int pauseMillis = FIRST_PAUSE_MILLIS;
    private int fencedEpoch = LeaderAndEpoch.NO_EPOCH;
    private ApiError loadFailure = ApiError.NONE;
    private long usedMillis;
    private boolean closed;
    // The state was dropped with dead letters owed, so it is loaded again whether or not anybody fetches.
    private boolean resumes;
    private Timer timer = Timer.NONE;
    private long timerMillis = SharePartition.NONE;

    private SharePartitionLeader(LedPartition led) {
        this.led = led;
    }

    /** Throws the {@link ApiException} that tells a client why this broker is not the one to ask. */
    public static SharePartitionLeader of(
            ShareContext context, SharePartitionHost host, TopicIdPartition id, String topic) {
        Replica replica = context.replicas().get(new TopicPartition(topic, id.index()));
        Uuid storedId = replica.log().topicId();
        if (!storedId.isZero() && !storedId.equals(id.topicId())) {
            throw new ApiException(
                    ErrorCode.INCONSISTENT_TOPIC_ID, "This broker's log of " + replica.id() + " has another topic id.");
        }
        replica.requireLeader(LeaderAndEpoch.NO_EPOCH);
        var leader = new SharePartitionLeader(new LedPartition(context, host, id, replica));
        leader.use();
        leader.settle();
        return leader;
    }

    /** Closes this object if the replica has stepped down since it was made. */
    public boolean closeIfDeposed() {
        if (deposed || !led.replica().isLeader()) {
            close(led.notLeader().error());
        }
        return closed;
    }

    /** Returns whether work is under way that may soon give the fetch more. The host is woken when it ends. */
    public boolean acquire(Acquisition fetch, long arrivalMillis, AcquiredBatches acquired) {
        long nowMillis = use();
        LoadedSharePartition partition = loadIfDue(nowMillis);
        boolean isBusy = partition == null ? loading : partition.acquire(fetch, arrivalMillis, acquired, nowMillis);
        settle();
        return isBusy;
    }

    public long availableBytes() {
        long nowMillis = use();
        LoadedSharePartition partition = loadIfDue(nowMillis);
        long bytes = partition == null ? 0 : partition.availableBytes(nowMillis);
        settle();
        return bytes;
    }

    /** Throws if they are refused. Otherwise the callback hears once they are replicated, or cannot be. */
    public void acknowledge(String member, Acknowledgements acknowledgements, Consumer<ApiError> whenStored) {
        if (loaded == null) {
            throw new ApiException(
                    ErrorCode.INVALID_RECORD_STATE,
                    "This member holds no record here: the leader has changed, or the group's offsets were reset. The records will come again.");
        }
        try {
            loaded.acknowledge(member, acknowledgements, use(), outcome -> {
                pauseMillis = outcome.isFailure() ? pauseMillis : FIRST_PAUSE_MILLIS;
                whenStored.accept(outcome);
            });
        } finally {
            afterStep();
        }
    }

    public boolean isAnyHeldBy(String member) {
        return loaded != null && loaded.isAnyHeldBy(member);
    }

    public void releaseAll(String member) {
        if (loaded != null && loaded.isAnyHeldBy(member)) {
            loaded.releaseAll(member, use());
            afterStep();
        }
    }

    public void close(ApiError reason) {
        if (!closed) {
            closed = true;
            timer.cancel();
            led.replica().unwatch(watcher);
            led.host().remove(led.id());
            unload(reason);
        }
    }

    LedPartition led() {
        return led;
    }

    @Nullable
    LoadedSharePartition loaded() {
        return loaded;
    }

    @Nullable
    String loadProblem() {
        return loadFailure.message();
    }

    /** The callback gets NONE when {@link #loaded} is there. */
    void whenLoaded(Consumer<ApiError> callback) {
        if (closed) {
            callback.accept(led.notLeader().error());
        } else if (loadIfDue(use()) != null) {
            callback.accept(ApiError.NONE);
        } else if (loading) {
            awaitingLoad.add(callback);
        } else {
            callback.accept(loadFailure);
        }
        afterStep();
    }

    private long use() {
        usedMillis = led.nowMillis();
        return usedMillis;
    }

    private @Nullable LoadedSharePartition loadIfDue(long nowMillis) {
        if (loaded == null && led.replica().term().epoch() == fencedEpoch) {
            throw led.notLeader();
        }
        if (loaded == null && !loading && nowMillis >= loadDeadlineMillis) {
            loading = true;
            loadDeadlineMillis = nowMillis + LOAD_TIMEOUT_MILLIS;
            open();
        }
        return loaded;
    }

    private void open() {
        if (load == 0) {
            led.replica().watch(watcher);
        }
        int thisLoad = load;
        int epoch = led.replica().term().epoch();
        // A load cuts the stored waits down to the group's longest back-off, so it needs the true settings.
        String problem = led.host().policy().problem();
        CompletableFuture<OpenedProgress> opened = problem == null
                ? led.context().store().open(led.key(), epoch)
                : CompletableFuture.failedFuture(new ApiException(ErrorCode.INVALID_CONFIG, problem));
        opening = opened;
        opened.thenCompose(progress -> stateOf(progress.entries()))
                .whenComplete((stored, failure) -> led.host().execute(() -> {
                    if (thisLoad != load || closeIfDeposed()) {
                        return;
                    }
                    if (failure == null) {
                        opened.thenAccept(progress -> onLoaded(progress, stored))
                                .exceptionally(fault -> {
                                    fail(led.errorOf(fault));
                                    return null;
                                });
                        return;
                    }
                    ApiError error = led.errorOf(failure);
                    fencedEpoch = error.code() == ErrorCode.FENCED_LEADER_EPOCH ? epoch : fencedEpoch;
                    fail(error);
                }));
    }

    private CompletionStage<StoredShareState> stateOf(Map<Long, Bytes> entries) {
        CompletionStage<Map<Long, Bytes>> started = entries.isEmpty()
                ? new ShareMemberCheck(led.context().broker())
                        .requireMembers(led.host().groupId())
                        .thenCompose(has -> new ShareLogQueries(led).startingEntries())
                : completedFuture(entries);
        return started.thenApplyAsync(
                StoredShareState::read, led.context().scheduler().workers());
    }

    private void onLoaded(OpenedProgress progress, StoredShareState stored) {
        int thisLoad = load;
        Consumer<ApiError> onFailure = error -> {
            if (thisLoad == load) {
                fail(error);
            }
        };
        loaded = new LoadedSharePartition(led, progress.lease(), stored, this::afterStep, onFailure);
        progress.lease().lost().thenAccept(error -> led.host().execute(() -> onFailure.accept(error)));
        loading = false;
        loadDeadlineMillis = 0;
        resumes = false;
        loadFailure = ApiError.NONE;
        tellAwaitingLoad(ApiError.NONE);
        afterStep();
    }

    private void fail(ApiError error) {
        if (closeIfDeposed()) {
            return;
        }
        boolean isFenced =
                error.code() == ErrorCode.FENCED_STATE_EPOCH || error.code() == ErrorCode.FENCED_LEADER_EPOCH;
        long nowMillis = led.nowMillis();
        if (!isFenced && pauseMillis == LONGEST_PAUSE_MILLIS / 2) {
            LOG.warn("No records are handed out for {}, which keeps trying. {}", led, error.message());
        }
        // Clients know neither code, and after this one they look for the leader and fetch again.
        loadFailure = isFenced
                ? new ApiError(
                        ErrorCode.NOT_LEADER_OR_FOLLOWER,
                        "Another leader has taken the group's state over, or its offsets were reset.")
                : error;
        pauseMillis = isFenced ? FIRST_PAUSE_MILLIS : Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis);
        loadDeadlineMillis = isFenced ? 0 : nowMillis + pauseMillis;
        resumes = loaded == null ? resumes && error.code() != ErrorCode.GROUP_ID_NOT_FOUND : loaded.owesDeadLetters();
        unload(loadFailure);
        settle();
    }

    private void unload(ApiError reason) {
        load++;
        loading = false;
        LoadedSharePartition partition = loaded;
        loaded = null;
        if (opening != null && !opening.cancel(false)) {
            opening.thenAccept(progress -> progress.lease().close());
        }
        opening = null;
        if (partition != null) {
            partition.close(reason);
        }
        tellAwaitingLoad(reason);
        led.host().wake(led.id());
    }

    private void tellAwaitingLoad(ApiError outcome) {
        List<Consumer<ApiError>> callbacks = List.copyOf(awaitingLoad);
        awaitingLoad.clear();
        callbacks.forEach(callback -> callback.accept(outcome));
    }

    void afterStep() {
        led.host().wake(led.id());
        settle();
    }

    /** The timer is only ever moved forward, so a busy partition sets one every few seconds. */
    private void settle() {
        if (closed) {
            return;
        }
        long nowMillis = led.nowMillis();
        long due = idleFromMillis();
        if (loaded != null) {
            due = Math.min(due, loaded.settle(nowMillis));
        } else if (loadDeadlineMillis > 0) {
            due = Math.min(due, loadDeadlineMillis);
        } else if (resumes) {
            due = Math.min(due, nowMillis + LONGEST_PAUSE_MILLIS);
        }
        if (due < timerMillis) {
            timer.cancel();
            timerMillis = due;
            timer = led.context().scheduler().after(Math.max(0, due - nowMillis), () -> later(this::onTimer));
        }
    }

    private void onTimer() {
        timer.cancel();
        timerMillis = SharePartition.NONE;
        if (closeIfDeposed()) {
            return;
        }
        long nowMillis = led.nowMillis();
        if (loaded != null) {
            loaded.advanceTime(nowMillis);
        } else if (nowMillis >= loadDeadlineMillis && loading) {
            fail(
                    new ApiError(
                            ErrorCode.REQUEST_TIMED_OUT,
                            "The group's state has not loaded in 15 seconds. Check ZooKeeper, and that __rookery_progress has its leaders and enough replicas in sync."));
        } else if (nowMillis >= loadDeadlineMillis) {
            loadDeadlineMillis = 0;
        }
        if (resumes && !closed && led.replica().term().epoch() != fencedEpoch) {
            loadIfDue(use());
        }
        if (nowMillis >= idleFromMillis() && (loaded == null || loaded.canUnload())) {
            close(led.notLeader().error());
        } else if (nowMillis >= idleFromMillis()) {
            use();
        }
        afterStep();
    }

    private long idleFromMillis() {
        return usedMillis + (load == 0 && opening == null ? UNUSED_MILLIS : IDLE_MILLIS);
    }

    private void onReplicaChange(ReplicaWatcher.Change change) {
        if (change == ReplicaWatcher.Change.ROLE && !led.replica().isLeader()) {
            deposed = true;
            later(this::closeIfDeposed);
        } else if (change == ReplicaWatcher.Change.HIGH_WATERMARK) {
            Executor loop = led.host().waitingLoop();
            // It is queued and not run, so that one answer has all that the loop commits in this turn.
            if (loop != null && wakeUpQueued.compareAndSet(false, true)) {
                loop.execute(() -> led.host().execute(() -> {
                    wakeUpQueued.set(false);
                    led.host().wake(led.id());
                }));
            }
        }
    }

    private void later(Runnable task) {
        led.context().scheduler().workers().execute(() -> led.host().execute(task));
    }
}
