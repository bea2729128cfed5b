package io.rookery.routing.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.progress.OpenedProgress;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.StepPlan;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.definition.RouteStart;
import io.rookery.routing.timer.TimerIndex;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at running a route, from what is stored. A new leader, a failure and a changed setting all begin another, so
 * there is one way to recover.
 */
final class RouteAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(RouteAttempt.class);

    private final RouteTerm term;
    private final DeliveryContext context;
    private final SourceLog source;
    private final RouteDefinition route;
    private final AttemptExecutor executor;
    private final CompletableFuture<OpenedProgress> opening;
    private final long openedAtMillis;
    private @Nullable TimerLoader loader;
    private @Nullable StepPipeline pipeline;

    RouteAttempt(RouteTerm term) {
        this.term = term;
        context = term.context();
        source = term.source();
        route = term.route().get();
        executor = new AttemptExecutor(context.lane());
        term.trouble()
                .onWait(
                        "The route waits for __rookery_progress. Check that its partitions have leaders and enough replicas in sync.");
        openedAtMillis = context.clock().monotonicMillis();
        opening = context.store().open(RouteLedger.keyOf(route, source.replica()), source.leaderEpoch());
    }

    /**
     * Recovers, and then delivers until something fails or changes.
     *
     * @param mayDeliver fails if the route must not deliver. What is left of earlier steps is ended all the same
     * @param onEnded gets null if the next attempt may follow at once
     */
    void run(Supplier<CompletionStage<?>> mayDeliver, Consumer<@Nullable Throwable> onEnded) {
        opening.thenComposeAsync(
                        progress -> {
                            var ledger = new RouteLedger(progress, openedAtMillis, context.clock(), executor);
                            return cursorIn(ledger)
                                    .thenComposeAsync(cursor -> resume(ledger, cursor, mayDeliver), executor);
                        },
                        executor)
                .whenCompleteAsync((result, failure) -> onEnded.accept(failure), executor);
    }

    Optional<StepPipeline> pipeline() {
        return Optional.ofNullable(pipeline);
    }

    void wake() {
        if (pipeline != null) {
            pipeline.wake();
        } else if (loader != null) {
            loader.wake();
        }
    }

    void close() {
        executor.end();
        opening.cancel(false);
        opening.thenAccept(progress -> progress.lease().close());
        term.index().rewind();
    }

    private CompletionStage<RouteCursor> cursorIn(RouteLedger ledger) {
        Optional<RouteCursor> stored = ledger.cursor();
        if (stored.isPresent()) {
            return completedFuture(stored.get());
        }
        // A removed route's entries are deleted, and a broker that has not heard of the removal must not start it over.
        return context.storedRoutes().exists(source.id().topic(), route).thenApply(exists -> {
            if (!exists) {
                throw new ApiException(ErrorCode.INVALID_CONFIG, "ZooKeeper does not have the route.");
            }
            RouteStart.Pin pin = route.start().of(source.id().partition());
            return RouteCursor.startingAt(pin.offset(), pin.epoch());
        });
    }

    private CompletionStage<Void> resume(
            RouteLedger ledger, RouteCursor stored, Supplier<CompletionStage<?>> mayDeliver) {
        List<StepPlan> plans = ledger.plans();
        long intactOffset = Stream.concat(Stream.of(stored), plans.stream().map(StepPlan::after))
                .filter(cursor -> source.intactBelow(cursor.scanOffset(), cursor.epoch()) < cursor.scanOffset())
                .mapToLong(cursor -> source.intactBelow(cursor.scanOffset(), cursor.epoch()))
                .min()
                .orElse(Long.MAX_VALUE);
        RouteCursor before = truncated(stored, intactOffset);
        TimerLoader.verify(term.index(), source);
        term.index().truncateTo(before.scanOffset());
        CompletionStage<RouteCursor> recovered =
                plans.isEmpty() ? completedFuture(before) : recover(ledger, before, plans, intactOffset);
        return recovered.thenComposeAsync(
                cursor -> {
                    RouteCursor start = withoutDeleted(
                            truncated(cursor, intactOffset), ledger.cursor().isPresent());
                    var dueTimes = new DueTimes(ledger.revisions().revised(start, route.filter(), route.delayMillis()));
                    boolean isStored = plans.isEmpty()
                            && ledger.cursor().equals(Optional.of(start))
                            && ledger.revisions().equals(dueTimes.revisions());
                    return (isStored
                                    ? CompletableFuture.<Void>completedFuture(null)
                                    : ledger.replace(start, dueTimes.revisions()))
                            .thenCompose(written -> loadTimers(start, dueTimes))
                            .thenComposeAsync(loaded -> mayDeliver.get(), executor)
                            .thenComposeAsync(allowed -> deliver(ledger, start, dueTimes), executor);
                },
                executor);
    }

    private CompletionStage<RouteCursor> recover(
            RouteLedger ledger, RouteCursor before, List<StepPlan> plans, long intactOffset) {
        boolean hasNewTarget = !plans.get(0).target().equals(route.target());
        boolean isChanged = hasNewTarget || !ledger.revisions().endsWith(route.filter(), route.delayMillis());
        var recovery = new PlanRecovery(context, source, ledger, before, plans, executor);
        // The timers come first, so that a route whose target is stuck still shows its whole backlog.
        return loadTimers(before, new DueTimes(ledger.revisions()))
                .thenComposeAsync(
                        loaded -> {
                            term.trouble().onWait("The route waits for its target, to finish an interrupted step.");
                            return recovery.run(
                                    intactOffset, isChanged && term.trouble().wasRefused(), hasNewTarget);
                        },
                        executor);
    }

    private RouteCursor truncated(RouteCursor cursor, long intactOffset) {
        return intactOffset == Long.MAX_VALUE
                ? cursor
                : cursor.truncatedTo(intactOffset, source.epochBefore(intactOffset));
    }

    private RouteCursor withoutDeleted(RouteCursor cursor, boolean hasRun) {
        long startOffset = source.startOffset();
        if (hasRun && startOffset > cursor.owedOffset()) {
            LOG.warn(
                    "Offsets {} to {} of {} were deleted before route {} was done with them.",
                    cursor.owedOffset(),
                    startOffset - 1,
                    source.id(),
                    route.name());
        }
        return cursor.owingFrom(startOffset);
    }

    private CompletionStage<Void> loadTimers(RouteCursor cursor, DueTimes dueTimes) {
        TimerIndex index = term.index();
        // Timers of deleted records would count as waiting, and hold the log, until they are due.
        if (index.summary(cursor).lowestOffset() < Math.min(source.startOffset(), cursor.owedOffset())) {
            index.truncateTo(0);
        }
        term.onStored().accept(cursor, dueTimes.revisions());
        term.trouble().onWait(term.slowIndex());
        loader = new TimerLoader(source, index, cursor, dueTimes, context.memory(), executor);
        loader.wake();
        return loader.loaded();
    }

    private CompletionStage<Void> deliver(RouteLedger ledger, RouteCursor cursor, DueTimes dueTimes) {
        pipeline = new StepPipeline(term, route, ledger, cursor, dueTimes, executor);
        pipeline.wake();
        return pipeline.ended();
    }
}
