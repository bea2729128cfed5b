package io.rookery.routing.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.topics.TopicStore;
import io.rookery.routing.RecordTimes;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.StepPlan;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the steps that an earlier attempt left unfinished, on this broker or another. It asks the target what has
 * arrived, and writes the rest under the planned sequence numbers.
 *
 * <p>If the rest cannot or should not be written as planned, the steps are abandoned. The target then fences their
 * producer, so that what has arrived is final, and the cursor lists those records for later steps to leave out.
 */
final class PlanRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(PlanRecovery.class);

    /** How many of a share's records have arrived, and whether the others can follow them. */
    private record Arrived(StepPlan.Share share, int count, boolean canContinue) {
        List<Long> copied() {
            return share.sourceOffsets().subList(0, count);
        }

        List<Long> rest() {
            return share.sourceOffsets().subList(count, share.sourceOffsets().size());
        }
    }

    private final DeliveryContext context;
    private final SourceLog source;
    private final CopyWriter writer;
    private final RouteCursor before;
    private final StepPlan plan;
    private final Executor executor;

    /** The plans follow the cursor and each other, and have one producer and one target. */
    PlanRecovery(
            DeliveryContext context,
            SourceLog source,
            RouteLedger ledger,
            RouteCursor before,
            List<StepPlan> plans,
            Executor executor) {
        this.context = context;
        this.source = source;
        this.before = before;
        this.executor = executor;
        plan = joined(plans);
        writer = new CopyWriter(context, ledger, source.id(), executor);
    }

    /**
     * Gives a cursor that accounts for every copy in the target.
     *
     * @param intactOffset from here on, the source has lost the records that were planned
     * @param givesUp whether to abandon the steps even if they could be finished
     * @param hasNewTarget whether the route now names another topic than the plan does
     */
    CompletionStage<RouteCursor> run(long intactOffset, boolean givesUp, boolean hasNewTarget) {
        if (!context.cluster().topicNames().containsKey(plan.targetId())) {
            return new TopicStore(context.broker().registry())
                    .readId(plan.target())
                    .thenApply(stored -> {
                        // A missing znode can come back, and the copies with it. The route needs that topic anyway.
                        boolean isGone = stored.map(id -> !id.isZero() && !id.equals(plan.targetId()))
                                .orElse(hasNewTarget);
                        if (!isGone) {
                            throw RouteTarget.missing(plan.target());
                        }
                        // Whatever had arrived is deleted, so none of it can be repeated.
                        return before;
                    });
        }
        return Stages.all(plan.shares().stream()
                        .map(share -> locate(share, false))
                        .toList())
                .thenComposeAsync(
                        shares -> {
                            List<Long> rest = shares.stream()
                                    .flatMap(share -> share.rest().stream())
                                    .toList();
                            if (rest.isEmpty()) {
                                return completedFuture(plan.after());
                            }
                            if (givesUp
                                    || rest.stream().anyMatch(offset -> offset >= intactOffset)
                                    || !shares.stream().allMatch(Arrived::canContinue)) {
                                return abandon(shares);
                            }
                            return source.load(rest, executor)
                                    .thenComposeAsync(
                                            records -> records.size() < rest.size() || isAnyExpired(records.values())
                                                    ? abandon(shares)
                                                    : finish(shares, records),
                                            executor);
                        },
                        executor);
    }

    private CompletionStage<Arrived> locate(StepPlan.Share share, boolean fences) {
        return CopyLocator.locate(context, plan, share, fences, executor).thenApply(found -> {
            if (!found.isConclusive() && !fences) {
                LOG.warn(
                        "Partition {} of {} has no trace of an unfinished step from {}, and has deleted the offsets where its copies would be. Its {} records are delivered, so a consumer that had read them there before may get them again.",
                        share.partition(),
                        plan.target(),
                        source.id(),
                        share.sourceOffsets().size());
            }
            int size = share.sourceOffsets().size();
            int count = found.lastSequence() + 1 - share.baseSequence();
            // A target that has lost earlier copies, in an unclean election, expects a lower sequence number.
            boolean hasGap = found.lastSequence() >= 0 && count < 0;
            return new Arrived(
                    share, Math.max(0, Math.min(size, count)), count >= size || !(hasGap || found.isFenced()));
        });
    }

    private CompletionStage<RouteCursor> finish(List<Arrived> shares, Map<Long, SourceRecord> records) {
        return Stages.all(shares.stream()
                        .filter(arrived -> !arrived.rest().isEmpty())
                        .map(arrived -> writer.write(
                                plan,
                                arrived.share().partition(),
                                arrived.share().baseSequence() + arrived.count(),
                                arrived.rest().stream()
                                        .map(offset -> requireNonNull(records.get(offset)))
                                        .toList()))
                        .toList())
                .thenApply(written -> plan.after());
    }

    private CompletionStage<RouteCursor> abandon(List<Arrived> shares) {
        return Stages.all(shares.stream()
                        .filter(arrived -> !arrived.rest().isEmpty())
                        .map(arrived -> locate(arrived.share(), true))
                        .toList())
                .thenApply(fenced -> {
                    context.counts().abandonedSteps().incrementAndGet();
                    Set<Long> copied = new HashSet<>(before.copiedAhead());
                    // A fence clears the producer's state, which may have known more than the log still shows.
                    Stream.concat(shares.stream(), fenced.stream()).forEach(arrived -> copied.addAll(arrived.copied()));
                    return before.withCopiedAhead(copied);
                });
    }

    private boolean isAnyExpired(Collection<SourceRecord> records) {
        RecordTimes times = source.times();
        long nowMillis = context.clock().wallMillis();
        return records.stream().anyMatch(record -> record.isExpired(times, nowMillis));
    }

    private static StepPlan joined(List<StepPlan> plans) {
        Map<Integer, StepPlan.Share> shares = new TreeMap<>();
        for (StepPlan plan : plans) {
            for (StepPlan.Share share : plan.shares()) {
                shares.merge(
                        share.partition(),
                        share,
                        (first, next) -> new StepPlan.Share(
                                first.partition(),
                                first.baseSequence(),
                                first.targetOffset(),
                                Stream.concat(first.sourceOffsets().stream(), next.sourceOffsets().stream())
                                        .toList()));
            }
        }
        StepPlan last = plans.get(plans.size() - 1);
        return new StepPlan(
                last.after(), last.target(), last.targetId(), last.producerId(), List.copyOf(shares.values()));
    }
}
