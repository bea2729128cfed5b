package io.rookery.routing.delivery;

import io.rookery.api.progress.OpenedProgress;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressLease;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.RouteFormat;
import io.rookery.routing.cursor.RouteRevisions;
import io.rookery.routing.cursor.StepPlan;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.runtime.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** A route's entries in the progress store, under one lease: its revisions, its cursor and the plans of unfinished steps. */
final class RouteLedger {
    private static final long REVISIONS = 0;
    private static final long CURSOR = 1;
    private static final long FIRST_PLAN = 2;
    private static final long CONFIRMED_FOR_MILLIS = 60_000;

    private final ProgressLease lease;
    private final NavigableMap<Long, Bytes> opened;
    private final Clock clock;
    private final Executor executor;
    private final Queue<Long> unfinished;
    private final List<Long> finished = new ArrayList<>();
    private long nextPlan;
    private long confirmedAtMillis;

    RouteLedger(OpenedProgress progress, long askedAtMillis, Clock clock, Executor executor) {
        lease = progress.lease();
        opened = progress.entries();
        this.clock = clock;
        this.executor = executor;
        unfinished = new ArrayDeque<>(opened.tailMap(FIRST_PLAN).keySet());
        nextPlan = unfinished.isEmpty() ? FIRST_PLAN : opened.lastKey() + 1;
        confirmedAtMillis = askedAtMillis;
    }

    /** Each route has its own owner, so one that is removed and added again starts afresh. */
    static ProgressKey keyOf(RouteDefinition route, Replica replica) {
        return new ProgressOwner("route", route.id().toString())
                .key(replica.log().topicId(), replica.id().partition());
    }

    /** Like the next two, as it was when the lease began. Empty if the route has never run in this partition. */
    Optional<RouteCursor> cursor() {
        return Optional.ofNullable(opened.get(CURSOR)).map(bytes -> RouteFormat.cursorIn(bytes.toArray()));
    }

    RouteRevisions revisions() {
        Bytes bytes = opened.get(REVISIONS);
        return bytes == null ? RouteRevisions.NONE : RouteFormat.revisionsIn(bytes.toArray());
    }

    List<StepPlan> plans() {
        return opened.tailMap(FIRST_PLAN).values().stream()
                .map(bytes -> RouteFormat.planIn(bytes.toArray()))
                .toList();
    }

    /** Leaves only these two. */
    CompletionStage<Void> replace(RouteCursor cursor, RouteRevisions revisions) {
        finished.addAll(unfinished);
        unfinished.clear();
        return write(Map.of(
                CURSOR, Bytes.wrap(RouteFormat.encode(cursor)), REVISIONS, Bytes.wrap(RouteFormat.encode(revisions))));
    }

    /** The cursor must cover the finished steps, whose plans go with this write. */
    CompletionStage<Void> store(RouteCursor cursor) {
        return write(Map.of(CURSOR, Bytes.wrap(RouteFormat.encode(cursor))));
    }

    /** The same, with the plan of the next step. */
    CompletionStage<Void> store(RouteCursor cursor, StepPlan plan) {
        long id = nextPlan++;
        unfinished.add(id);
        return write(Map.of(CURSOR, Bytes.wrap(RouteFormat.encode(cursor)), id, Bytes.wrap(RouteFormat.encode(plan))));
    }

    void onOldestPlanFinished() {
        finished.add(unfinished.remove());
    }

    /** A leader that was frozen must not write a plan so late that the target may have forgotten its producer. */
    void requireRecentlyConfirmed() {
        if (clock.monotonicMillis() - confirmedAtMillis > CONFIRMED_FOR_MILLIS) {
            throw new ApiException(ErrorCode.REQUEST_TIMED_OUT, "A step has taken over a minute, and is begun again.");
        }
    }

    private CompletionStage<Void> write(Map<Long, Bytes> puts) {
        long askedAtMillis = clock.monotonicMillis();
        CompletionStage<Void> written = lease.write(puts, finished);
        finished.clear();
        return written.thenRunAsync(() -> confirmedAtMillis = askedAtMillis, executor);
    }
}
