package io.rookery.routing.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.registry.RegistryException;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.RouteRevisions;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.timer.TimerIndex;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a route for as long as this broker leads its partition in one epoch, in one attempt after another. */
public final class RouteLeader {
    private static final Logger LOG = LoggerFactory.getLogger(RouteLeader.class);
    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 640;
    private static final int FAILURES_BEFORE_WARNING = 10;
    private static final long NOTABLE_CLOCK_WAIT_MILLIS = 5000;

    /** What followers build their timers from. */
    public record Stored(RouteCursor cursor, RouteRevisions revisions) {}

    private final RouteTerm term;
    private final AttemptExecutor executor;
    private @Nullable RouteAttempt attempt;
    private @Nullable Stored stored;
    private String targetWithoutLoop = "";

    public RouteLeader(
            DeliveryContext context,
            Replica replica,
            int leaderEpoch,
            TimerIndex index,
            Supplier<RouteDefinition> route) {
        term = new RouteTerm(
                context,
                new SourceLog(replica, leaderEpoch, context.reader()),
                index,
                route,
                new RouteTrouble(context.clock()),
                this::onStored);
        executor = new AttemptExecutor(context.lane());
        executor.execute(this::begin);
    }

    /** Deletes what is stored of a route that is gone from this broker's settings, if ZooKeeper agrees. */
    public static void forget(DeliveryContext context, Replica replica, RouteDefinition route) {
        context.storedRoutes()
                .isRemoved(replica.id().topic(), route)
                .thenCompose(isRemoved ->
                        isRemoved ? context.store().delete(RouteLedger.keyOf(route, replica)) : completedFuture(null))
                .exceptionally(failure -> {
                    LOG.info(
                            "The cursor of the removed route {} stays until {} is deleted: {}",
                            route.name(),
                            replica.id().topic(),
                            Stages.cause(failure).getMessage());
                    return null;
                });
    }

    public Optional<Stored> stored() {
        return Optional.ofNullable(stored);
    }

    /** Something may have changed: the log, the settings, the index or the time. */
    public void wake() {
        if (attempt != null) {
            attempt.wake();
        }
    }

    public void close() {
        executor.end();
        endAttempt();
    }

    public DescribeRoutesResponse.Progress describe() {
        RouteDefinition route = term.route().get();
        String trouble = term.trouble().message();
        var progress = DescribeRoutesResponse.Progress.builder()
                .name(route.name())
                .routeId(route.id())
                .target(route.target())
                .filter(route.filter())
                .delayMs(route.delayMillis())
                .owedOffset(-1)
                .nextDueMs(-1)
                .trouble(trouble)
                .troubleMs(trouble.isEmpty() ? 0 : term.trouble().millis());
        if (stored == null) {
            return progress.build();
        }
        Optional<StepPipeline> pipeline = Optional.ofNullable(attempt).flatMap(RouteAttempt::pipeline);
        RouteCursor done = pipeline.map(StepPipeline::done).orElse(stored.cursor());
        // What the index has yet to load is unread too.
        long readOffset = Math.min(
                done.scanOffset(), Math.max(done.owedOffset(), term.index().endOffset()));
        progress.owedOffset(done.owedOffset())
                .unreadOffsets(Math.max(0, term.source().committedOffset() - readOffset));
        try {
            TimerIndex.Summary waiting =
                    term.index().summary(pipeline.map(StepPipeline::planned).orElse(done));
            progress.waitingRecords(waiting.records());
            waiting.first().ifPresent(first -> describeFirst(first, trouble.isEmpty(), progress));
        } catch (ApiException unreadable) {
            progress.trouble(String.valueOf(unreadable.getMessage()));
        }
        return progress.build();
    }

    private void describeFirst(
            DuePosition first, boolean hasNoTrouble, DescribeRoutesResponse.Progress.Builder progress) {
        progress.nextDueMs(first.dueMillis());
        long ownMillis = term.context().clock().wallMillis();
        long nowMillis = term.nowMillis();
        long lateMillis = ownMillis - first.dueMillis();
        if (hasNoTrouble && nowMillis > 0 && nowMillis < first.dueMillis() && lateMillis >= NOTABLE_CLOCK_WAIT_MILLIS) {
            progress.trouble(
                            "Records wait for the clock of another replica's broker, which is at least %d s behind that of broker %d. Synchronise the brokers' clocks."
                                    .formatted(
                                            (ownMillis - nowMillis) / 1000,
                                            term.context().broker().brokerId()))
                    .troubleMs(lateMillis);
        }
    }

    private void begin() {
        attempt = new RouteAttempt(term);
        attempt.run(this::requireNoLoop, this::onEnded);
    }

    // Two routes that are added at the same moment can each pass the check of the request.
    private CompletionStage<?> requireNoLoop() {
        String target = term.route().get().target();
        if (target.equals(targetWithoutLoop)) {
            return completedFuture(null);
        }
        return term.context()
                .storedRoutes()
                .findLoop(term.source().id().topic(), target)
                .thenAcceptAsync(
                        loop -> {
                            if (loop.isPresent()) {
                                throw new ApiException(
                                        ErrorCode.INVALID_CONFIG,
                                        "The route is part of a loop: " + String.join(" -> ", loop.get())
                                                + ". Remove one of these routes.");
                            }
                            targetWithoutLoop = target;
                        },
                        executor);
    }

    private void onStored(RouteCursor cursor, RouteRevisions revisions) {
        stored = new Stored(cursor, revisions);
        SourceLog source = term.source();
        term.index()
                .settle(
                        cursor,
                        source.epochBefore(
                                Math.min(cursor.scanOffset(), term.index().endOffset())));
        source.replica().release(term.route().get().holder(), cursor.owedOffset(), source.leaderEpoch());
    }

    private void onEnded(@Nullable Throwable failure) {
        endAttempt();
        if (failure == null) {
            begin();
            return;
        }
        Throwable cause = Stages.cause(failure);
        String name = term.route().get().name();
        boolean isExpected =
                cause instanceof ApiException || cause instanceof RegistryException || cause instanceof IOException;
        if (!isExpected && term.trouble().failures() % FAILURES_BEFORE_WARNING == 0) {
            LOG.error(
                    "Route {} of {} has failed, and is tried again",
                    name,
                    term.source().id(),
                    cause);
        }
        term.trouble()
                .onFailure(
                        isExpected ? String.valueOf(cause.getMessage()) : cause.toString(),
                        cause instanceof RefusedCopyException);
        int failures = term.trouble().failures();
        if (failures == FAILURES_BEFORE_WARNING) {
            LOG.warn(
                    "Route {} of {} is held up. {}",
                    name,
                    term.source().id(),
                    term.trouble().message());
        }
        term.context()
                .after(
                        Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures - 1, 10)),
                        executor,
                        this::begin);
    }

    private void endAttempt() {
        if (attempt != null) {
            attempt.close();
            attempt = null;
        }
    }
}
