package io.rookery.queues.session;

import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.queues.leader.AcquiredBatches;
import io.rookery.queues.state.Acquisition;
import io.rookery.runtime.Timer;
import io.rookery.settings.NetworkSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One ShareFetch from its arrival to its answer. Clients send one request at a time to a broker, so a fetch that waits
 * delays its member's next acknowledgements, and the answer to those that it carries. It therefore waits little or not
 * at all while either is possible.
 */
final class PendingShareFetch {
    // The answer's records are on the heap until they are sent.
    private static final int MAX_BYTES = 8 << 20;
    // How much longer it waits for a load, a read or a write that is under way. Otherwise a short wait might never get
    // a record.
    private static final int BUSY_MILLIS = 2000;
    // The same for a member that holds records. Also how long a busy partition keeps its turn, and a repeated error
    // waits.
    private static final int BRIEF_MILLIS = 100;

    private final LocalShareGroup group;
    private final ShareSession session;
    private final ShareRequest request;
    private final ShareFetchRequest fetch;
    private final CompletableFuture<ShareFetchResponse> answer;
    private final long arrivalMillis;
    private final Map<TopicIdPartition, ApiError> errors = new LinkedHashMap<>();
    private final Map<TopicIdPartition, AcquiredBatches> acquired = new LinkedHashMap<>();
    private long waitsUntilMillis;
    private long busyUntilMillis;
    private long turnUntilMillis;
    private boolean isWaiting;
    private boolean isEnded;
    private boolean hasNewError;
    private Timer timer = Timer.NONE;
    private long timerMillis = Long.MAX_VALUE;

    PendingShareFetch(
            ShareSession session,
            ShareRequest request,
            ShareFetchRequest fetch,
            CompletableFuture<ShareFetchResponse> answer) {
        group = session.group;
        this.session = session;
        this.request = request;
        this.fetch = fetch;
        this.answer = answer;
        arrivalMillis = now();
    }

    /** Call it once the request's acknowledgements are decided, so that no lock runs while they replicate. */
    void start() {
        if (isEnded || fetch.maxRecords() <= 0 || request.epoch == ShareSession.CLOSING_EPOCH) {
            finish();
            return;
        }
        waitsUntilMillis = arrivalMillis;
        busyUntilMillis = arrivalMillis;
        turnUntilMillis = now() + BRIEF_MILLIS;
        if (!request.acknowledges()) {
            boolean holdsRecords = group.isAnyHeldBy(session.member);
            // The wait doubles from fetch to fetch, and delays a job's acknowledgement by no more than the job took.
            long wait = holdsRecords
                    ? Math.min(fetch.maxWaitMs(), arrivalMillis - session.acquiredMillis)
                    : fetch.maxWaitMs();
            waitsUntilMillis += wait;
            busyUntilMillis += Math.max(wait, holdsRecords ? BRIEF_MILLIS : BUSY_MILLIS);
        }
        isWaiting = true;
        group.addWaiting(this, request.caller.loop());
        attempt();
    }

    boolean wantsAnyOf(List<TopicIdPartition> partitions) {
        for (TopicIdPartition id : partitions) {
            if (session.has(id)) {
                return true;
            }
        }
        return false;
    }

    void attempt() {
        if (!isWaiting) {
            return;
        }
        try {
            long nowMillis = now();
            boolean isBusy = !request.connection.isPeerGone() && hasMinBytes(nowMillis) && acquire(nowMillis);
            long deadline = isBusy ? busyUntilMillis : waitsUntilMillis;
            if (!errors.isEmpty()) {
                deadline = Math.min(deadline, arrivalMillis + BRIEF_MILLIS);
            }
            if (!acquired.isEmpty() || hasNewError || nowMillis >= deadline) {
                finish();
            } else {
                arm(deadline, isBusy, nowMillis);
            }
        } catch (RuntimeException | OutOfMemoryError fault) {
            stopWaiting();
            answer.completeExceptionally(fault);
        }
    }

    /** Answers without records, as soon as the acknowledgements are decided. */
    void endWait() {
        isEnded = true;
        if (isWaiting) {
            finish();
        }
    }

    private boolean hasMinBytes(long nowMillis) {
        if (fetch.minBytes() <= 1 || nowMillis >= waitsUntilMillis) {
            return true;
        }
        long bytes = 0;
        for (int position = 0; position < session.size() && bytes < fetch.minBytes(); position++) {
            TopicIdPartition id = session.partition(position);
            try {
                bytes += group.leaderFor(request.caller, id).availableBytes();
            } catch (ApiException refusal) {
                noteError(id, refusal.error());
            }
        }
        return bytes >= fetch.minBytes();
    }

    /** Returns whether work is under way in some partition. */
    private boolean acquire(long nowMillis) {
        int maxBytes = Math.min(MAX_BYTES, group.context().broker().settings().get(NetworkSettings.FETCH_MAX_BYTES));
        var acquisition = new Acquisition(
                session.member,
                fetch.maxRecords(),
                Math.min(fetch.maxBytes(), maxBytes),
                fetch.shareAcquireMode() == 1);
        boolean isBusy = false;
        int firstServed = -1;
        var batches = new AcquiredBatches();
        for (int position = 0; position < session.size() && !acquisition.isFull(); position++) {
            TopicIdPartition id = session.partition(position);
            try {
                isBusy |= group.leaderFor(request.caller, id).acquire(acquisition, arrivalMillis, batches);
                errors.remove(id);
                session.noteError(id, ErrorCode.NONE);
            } catch (ApiException refusal) {
                noteError(id, refusal.error());
            }
            if (!batches.isEmpty()) {
                acquired.put(id, batches);
                batches = new AcquiredBatches();
                firstServed = firstServed < 0 ? position : firstServed;
            }
            // Otherwise a slow member would only ever get records of the partition that its last acknowledgement left
            // ready.
            if (isBusy && acquisition.isEmpty() && nowMillis < turnUntilMillis) {
                break;
            }
        }
        if (firstServed >= 0) {
            session.beginNextFetchAfter(firstServed);
            session.acquiredMillis = nowMillis;
        }
        return isBusy;
    }

    private void noteError(TopicIdPartition id, ApiError error) {
        errors.put(id, error);
        hasNewError |= session.noteError(id, error.code());
    }

    private void arm(long deadline, boolean isBusy, long nowMillis) {
        long dueMillis = nowMillis < waitsUntilMillis ? Math.min(deadline, waitsUntilMillis) : deadline;
        if (isBusy && nowMillis < turnUntilMillis) {
            dueMillis = Math.min(dueMillis, turnUntilMillis);
        }
        if (dueMillis >= timerMillis) {
            return;
        }
        timer.cancel();
        timerMillis = dueMillis;
        timer = group.context()
                .scheduler()
                .after(
                        dueMillis - nowMillis,
                        () -> request.caller
                                .loop()
                                .execute(() -> group.execute(() -> {
                                    timerMillis = Long.MAX_VALUE;
                                    attempt();
                                })));
    }

    private void finish() {
        stopWaiting();
        answer.complete(new ShareResponses(group.context(), request)
                .toFetch(acquired, errors, group.policy().rules().lockMillis()));
    }

    private void stopWaiting() {
        isWaiting = false;
        timer.cancel();
        group.removeWaiting(this);
        if (equals(session.fetch)) {
            session.fetch = null;
        }
    }

    private long now() {
        return group.context().clock().monotonicMillis();
    }
}
