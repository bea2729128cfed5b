package io.rookery.queues.leader;

import io.rookery.api.progress.ProgressLease;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.state.EpochHistory;
import io.rookery.queues.state.SharePartition;
import io.rookery.queues.state.StateChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Stores a share partition's changes, one write at a time, and all that changes meanwhile shares the next.
 *
 * <p>The writes also prove that this broker still leads. A deposed leader could otherwise hand out a record that its
 * successor has already confirmed as done. So records go out only shortly after a write that succeeded, and a new
 * leader confirms nothing until that time is over for its predecessor. Under load the proof costs nothing.
 */
final class ShareStateWriter {
    static final int PROOF_MILLIS = 200;
    private static final int HANDOVER_MILLIS = PROOF_MILLIS + 50;
    // For changes that nobody waits for, such as the offsets that a filter has skipped.
    private static final int LAZY_MILLIS = 100;
    // Well within the clients' time-out, so that they learn the cause and keep their sessions.
    private static final int TIMEOUT_MILLIS = 15_000;
    private static final ApiError TIMED_OUT = new ApiError(
            ErrorCode.REQUEST_TIMED_OUT,
            "The group's state has not been replicated for 15 seconds. Check that __rookery_progress has its leaders and enough replicas in sync.");

    private final LedPartition led;
    private final ProgressLease lease;
    private final SharePartition partition;
    private final Runnable afterWrite;
    private final Consumer<ApiError> onFailure;
    private final long confirmsFromMillis;
    private EpochHistory epochs = EpochHistory.UNKNOWN;
    private List<Consumer<ApiError>> ofNextWrite = new ArrayList<>();
    private List<Consumer<ApiError>> ofThisWrite = new ArrayList<>();
    private List<Consumer<ApiError>> ofHandover = new ArrayList<>();
    private boolean writing;
    private boolean wanted;
    private boolean closed;
    private boolean overdue;
    private long deadlineMillis = SharePartition.NONE;
    // Of the latest write that succeeded: when it began, and the task in which it ended.
    private long provedMillis = -PROOF_MILLIS;
    private long provedWallMillis;
    private long provedInTurn = -1;

    ShareStateWriter(
            LedPartition led,
            ProgressLease lease,
            SharePartition partition,
            Runnable afterWrite,
            Consumer<ApiError> onFailure) {
        this.led = led;
        this.lease = lease;
        this.partition = partition;
        this.afterWrite = afterWrite;
        this.onFailure = onFailure;
        confirmsFromMillis = led.replica().term().epoch() == 0 ? 0 : led.nowMillis() + HANDOVER_MILLIS;
    }

    /** The callback gets NONE once everything so far is replicated. */
    void whenStored(Consumer<ApiError> callback) {
        ofNextWrite.add(callback);
        write();
    }

    /** Whether records may go out to a fetch that came at this time. If not, a write is on its way. */
    boolean proveLeadership(long arrivalMillis, long nowMillis) {
        // The monotonic clock may stand still while the machine sleeps.
        boolean isRecent =
                nowMillis - provedMillis < PROOF_MILLIS && led.wallMillis() - provedWallMillis < PROOF_MILLIS;
        // Without this, a store that is always slower than the proof lasts would stop the queue.
        boolean isJustProved = provedInTurn == led.host().turn() && provedMillis >= arrivalMillis;
        if (!isRecent && !isJustProved && !writing) {
            write();
        }
        return isRecent || isJustProved;
    }

    void write() {
        wanted = writing;
        if (writing || closed) {
            return;
        }
        long nowMillis = led.nowMillis();
        long wallMillis = led.wallMillis();
        epochs = epochs.upTo(partition.endOffset(), led.log());
        // Asked afterwards: the log of a follower may have been cut, and its epochs would then vouch for other records.
        if (!led.replica().isLeader()) {
            led.host().execute(() -> onFailure.accept(led.notLeader().error()));
            return;
        }
        StateChanges changes = partition.takeChanges(epochs, nowMillis, wallMillis);
        ofThisWrite = ofNextWrite;
        ofNextWrite = new ArrayList<>();
        writing = true;
        deadlineMillis = nowMillis + TIMEOUT_MILLIS;
        lease.write(changes.puts(), changes.deletes())
                .whenComplete((done, failure) -> led.host().execute(() -> {
                    if (failure != null) {
                        onFailure.accept(led.errorOf(failure));
                    } else if (!closed) {
                        onWritten(nowMillis, wallMillis);
                    }
                }));
    }

    boolean isIdle() {
        return !writing && !partition.hasChanges() && ofHandover.isEmpty();
    }

    ApiError problem() {
        return overdue ? TIMED_OUT : ApiError.NONE;
    }

    long nextDeadline(long nowMillis) {
        if (deadlineMillis == SharePartition.NONE && partition.hasChanges()) {
            deadlineMillis = nowMillis + LAZY_MILLIS;
        }
        return ofHandover.isEmpty() ? deadlineMillis : Math.min(deadlineMillis, confirmsFromMillis);
    }

    void advanceTime(long nowMillis) {
        if (nowMillis >= confirmsFromMillis) {
            List<Consumer<ApiError>> due = ofHandover;
            ofHandover = new ArrayList<>(0);
            due.forEach(callback -> callback.accept(ApiError.NONE));
        }
        if (nowMillis >= deadlineMillis && writing) {
            overdue = true;
            deadlineMillis = nowMillis + TIMEOUT_MILLIS;
            failWaiting(TIMED_OUT);
        } else if (nowMillis >= deadlineMillis) {
            deadlineMillis = SharePartition.NONE;
            write();
        }
    }

    void close(ApiError reason) {
        closed = true;
        lease.close();
        failWaiting(reason);
    }

    private void onWritten(long beganMillis, long beganWallMillis) {
        List<Consumer<ApiError>> stored = ofThisWrite;
        ofThisWrite = new ArrayList<>(0);
        writing = false;
        overdue = false;
        deadlineMillis = SharePartition.NONE;
        provedMillis = beganMillis;
        provedWallMillis = beganWallMillis;
        provedInTurn = led.host().turn();
        if (wanted) {
            write();
        }
        if (led.nowMillis() < confirmsFromMillis) {
            ofHandover.addAll(stored);
        } else {
            stored.forEach(callback -> callback.accept(ApiError.NONE));
        }
        afterWrite.run();
    }

    private void failWaiting(ApiError reason) {
        List<Consumer<ApiError>> failed = new ArrayList<>(ofHandover);
        failed.addAll(ofThisWrite);
        failed.addAll(ofNextWrite);
        ofHandover.clear();
        ofThisWrite.clear();
        ofNextWrite.clear();
        failed.forEach(callback -> callback.accept(reason));
    }
}
