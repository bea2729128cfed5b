package io.rookery.routing.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.routing.RecordTimes;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.StepPlan;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.timer.TimerIndex;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/**
 * Runs a route's steps: select the records, store the plan, write the copies. The next step is selected and stored while
 * one is being written. It serves one filter, delay and target, and any failure ends it.
 */
final class StepPipeline {
    private static final int MAX_STEPS = 2;
    // A cursor goes with the next plan for free. Without one it can wait, since a successor only repeats harmless work.
    private static final long CHECKPOINT_MILLIS = 100;
    private static final String SLOW_STEP =
            "A step waits for the target or for __rookery_progress. Check that their partitions have leaders and enough replicas in sync.";

    private final RouteTerm term;
    private final DeliveryContext context;
    private final RouteDefinition route;
    private final RouteLedger ledger;
    private final DueTimes dueTimes;
    private final Executor executor;
    private final RouteTarget target;
    private final CopyWriter writer;
    private final DueSchedule schedule;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private RouteCursor planned;
    private RouteCursor done;
    private RouteCursor sentToStore;
    private CompletionStage<Void> lastStep = completedFuture(null);
    private int steps;
    private boolean isSelecting;
    private boolean isCheckpointArmed;

    /** The cursor is stored, with no plan after it, and the index ends where it does. */
    StepPipeline(
            RouteTerm term,
            RouteDefinition route,
            RouteLedger ledger,
            RouteCursor cursor,
            DueTimes dueTimes,
            Executor executor) {
        this.term = term;
        this.route = route;
        this.ledger = ledger;
        this.dueTimes = dueTimes;
        this.executor = executor;
        context = term.context();
        target = new RouteTarget(context, route.target(), executor);
        writer = new CopyWriter(context, ledger, term.source().id(), executor);
        schedule = new DueSchedule(context, executor, this::wake);
        planned = cursor;
        done = cursor;
        sentToStore = cursor;
    }

    /** Completes normally when all its steps are done and stored, and a new pipeline must take over. */
    CompletionStage<Void> ended() {
        return ended;
    }

    RouteCursor planned() {
        return planned;
    }

    RouteCursor done() {
        return done;
    }

    void wake() {
        if (isSelecting || steps >= MAX_STEPS || ended.isDone()) {
            return;
        }
        try {
            if (!isOutdated()) {
                advance();
            } else if (steps == 0) {
                isSelecting = true;
                watch(checkpoint().thenRun(() -> ended.complete(null)));
            }
        } catch (RuntimeException failure) {
            ended.completeExceptionally(failure);
        }
    }

    private boolean isOutdated() {
        RouteDefinition latest = term.route().get();
        return !latest.target().equals(route.target())
                || !dueTimes.revisions().endsWith(latest.filter(), latest.delayMillis())
                || !target.isUsable()
                || term.source().startOffset() > planned.owedOffset()
                || term.index().endOffset() != planned.scanOffset();
    }

    private void advance() {
        TimerIndex index = term.index();
        long nowMillis = term.nowMillis();
        int allowance = schedule.allowance(index.summary(planned).first(), nowMillis);
        long offset = planned.scanOffset();
        boolean hasUnread = term.source().committedOffset() > offset;
        boolean scans = hasUnread && !index.isFull();
        if (allowance == 0 && !scans) {
            idle(hasUnread);
            return;
        }
        isSelecting = true;
        term.trouble().onWait(SLOW_STEP);
        var limits =
                new StepSelection.Limits(nowMillis, allowance, context.memory().stepBytes());
        CompletionStage<ReplicaRead> read = scans
                ? term.source().read(offset, limits.bytes())
                : completedFuture(new ReplicaRead(List.of(), offset, offset, false, 0));
        watch(read.thenComposeAsync(records -> select(records, limits), executor));
    }

    private void idle(boolean awaitsRoom) {
        if (awaitsRoom) {
            // The index writes only what a stored cursor has read.
            watch(checkpoint());
            term.trouble().onWait(term.slowIndex());
        } else if (steps == 0) {
            term.trouble().clear();
        }
    }

    // The stages that follow are complete already, or complete on the lane.
    private CompletionStage<?> select(ReplicaRead read, StepSelection.Limits limits) {
        if (term.index().endOffset() != planned.scanOffset()) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR, "The route's timers are damaged, and are made again from the log.");
        }
        SourceLog source = term.source();
        StepSelection step = StepSelection.of(planned, term.index(), read, dueTimes, limits, source::epochBefore);
        schedule.onSelected(limits.timers(), step);
        if (step.after().scanOffset() == planned.scanOffset() && limits.timers() == 0) {
            isSelecting = false;
            schedule.wakeAfter(CHECKPOINT_MILLIS);
            return completedFuture(null);
        }
        planned = step.after();
        return source.load(step.offsetsToLoad(), executor).thenCompose(loaded -> {
            Map<Integer, List<SourceRecord>> shares =
                    target.distribute(source.id().partition(), unexpired(step.records(loaded)));
            return shares.isEmpty()
                    ? completedFuture(null).thenRun(() -> begin(step.after(), shares))
                    : target.prepare(shares.keySet()).thenRun(() -> begin(step.after(), shares));
        });
    }

    private List<SourceRecord> unexpired(List<SourceRecord> records) {
        RecordTimes times = term.source().times();
        long nowMillis = context.clock().wallMillis();
        List<SourceRecord> kept = records.stream()
                .filter(record -> !record.isExpired(times, nowMillis))
                .toList();
        context.counts().expired().addAndGet(records.size() - kept.size());
        return kept;
    }

    private void begin(RouteCursor after, Map<Integer, List<SourceRecord>> shares) {
        CompletionStage<?> written = lastStep;
        if (!shares.isEmpty()) {
            StepPlan plan = target.plan(after, shares);
            sentToStore = done;
            CompletionStage<Void> stored = onceStored(done, ledger.store(done, plan));
            written = lastStep.thenCompose(previous -> stored).thenCompose(ready -> write(plan, shares));
        }
        steps++;
        lastStep = written.thenRunAsync(() -> finish(after, !shares.isEmpty()), executor);
        watch(lastStep);
        isSelecting = false;
        executor.execute(this::wake);
    }

    private CompletionStage<?> write(StepPlan plan, Map<Integer, List<SourceRecord>> records) {
        return Stages.all(plan.shares().stream()
                .map(share -> writer.write(
                                plan,
                                share.partition(),
                                share.baseSequence(),
                                requireNonNull(records.get(share.partition())))
                        .thenAccept(endOffset -> target.onEnd(share.partition(), endOffset)))
                .toList());
    }

    private void finish(RouteCursor after, boolean hadPlan) {
        done = after;
        if (hadPlan) {
            ledger.onOldestPlanFinished();
        }
        steps--;
        term.trouble().clear();
        if (steps > 0 || isSelecting) {
            term.trouble().onWait(SLOW_STEP);
        }
        if (!isCheckpointArmed) {
            isCheckpointArmed = true;
            context.after(CHECKPOINT_MILLIS, executor, () -> watch(checkpoint().thenRun(this::onCheckpoint)));
        }
        wake();
    }

    // One at a time, so that none pile up while the store is unavailable.
    private void onCheckpoint() {
        isCheckpointArmed = !sentToStore.equals(done);
        if (isCheckpointArmed) {
            context.after(CHECKPOINT_MILLIS, executor, () -> watch(checkpoint().thenRun(this::onCheckpoint)));
        }
    }

    private CompletionStage<Void> checkpoint() {
        if (sentToStore.equals(done)) {
            return completedFuture(null);
        }
        sentToStore = done;
        return onceStored(done, ledger.store(done));
    }

    private CompletionStage<Void> onceStored(RouteCursor cursor, CompletionStage<Void> write) {
        return write.thenRun(() -> {
            term.onStored().accept(cursor, dueTimes.revisions());
            executor.execute(this::wake);
        });
    }

    private void watch(CompletionStage<?> work) {
        work.whenCompleteAsync(
                (result, failure) -> {
                    if (failure != null) {
                        ended.completeExceptionally(failure);
                    }
                },
                executor);
    }
}
