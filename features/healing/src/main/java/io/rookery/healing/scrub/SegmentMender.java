package io.rookery.healing.scrub;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.DamagedRange;
import io.rookery.log.repair.LogRepair;
import io.rookery.log.repair.SegmentDamage;
import io.rookery.log.repair.SegmentPatch;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt to mend one segment: it plans each damaged stretch, and writes the segment again if any can be mended. */
record SegmentMender(PeerReplicas peers, LogRepair own, RepairCounts counts, Executor lane) {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentMender.class);

    private record Step(SegmentStretch stretch, StretchPlan plan) {
        DamagedRange range() {
            return new DamagedRange(stretch.baseOffset(), stretch.endOffset());
        }

        boolean replacesEarlierRecords() {
            return plan instanceof StretchPlan.Fetch fetch && fetch.choice() == CopyChoice.WITH_EARLIER_RECORDS;
        }
    }

    /**
     * What an attempt has not mended.
     *
     * @param lost the offsets that have no copy
     * @param postponed those that could be mended, were it not for lost ones in their segment that cannot be read
     */
    record Unmended(List<DamagedRange> lost, List<DamagedRange> postponed) {}

    CompletionStage<Unmended> mend(SegmentDamage damage, List<DamagedRange> approved) {
        List<Step> steps = new ArrayList<>();
        return inTurn(
                        damage.stretches(),
                        stretch -> new StretchPlanner(peers, own, damage.view(), stretch, lane)
                                .plan(approved)
                                .thenAccept(plan -> steps.add(new Step(stretch, plan))))
                .thenCompose(planned -> carryOut(damage.view(), steps));
    }

    /** Each starts on the lane, once the one before has completed. */
    <T> CompletionStage<?> inTurn(List<T> items, Function<T, CompletionStage<?>> work) {
        CompletionStage<?> all = completedFuture(null);
        for (T item : items) {
            all = all.thenComposeAsync(previous -> work.apply(item), lane);
        }
        return all;
    }

    private CompletionStage<Unmended> carryOut(SegmentView segment, List<Step> planned) {
        int widest = IntStream.range(0, planned.size())
                .filter(index -> planned.get(index).replacesEarlierRecords())
                .max()
                .orElse(-1);
        List<Step> steps = new ArrayList<>(planned.subList(widest + 1, planned.size()));
        if (widest >= 0) {
            Step last = planned.get(widest);
            steps.add(
                    0,
                    new Step(
                            new SegmentStretch(
                                    0,
                                    last.stretch().to(),
                                    segment.baseOffset(),
                                    last.stretch().endOffset(),
                                    false),
                            last.plan()));
        }
        List<DamagedRange> lost = steps.stream()
                .flatMap(step -> step.plan() instanceof StretchPlan.Keep keep
                        ? keep.lost().stream()
                        : Stream.<DamagedRange>empty())
                .toList();
        // A segment in which nothing is found is written again too: the page cache may hide what the device has lost.
        if (!steps.isEmpty() && steps.stream().allMatch(step -> step.plan() instanceof StretchPlan.Keep)) {
            return completedFuture(new Unmended(lost, List.of()));
        }
        if (steps.stream()
                .anyMatch(
                        step -> step.plan() instanceof StretchPlan.Keep && !own.isReadable(segment, step.stretch()))) {
            return completedFuture(new Unmended(
                    lost,
                    planned.stream()
                            .filter(step -> !(step.plan() instanceof StretchPlan.Keep)
                                    && step.stretch().hasOffsets())
                            .map(Step::range)
                            .toList()));
        }
        CompletionStage<?> earlier = widest < 0
                ? completedFuture(null)
                : replaceSegmentsBefore(segment, planned.get(widest).plan());

        return earlier.thenCompose(replaced -> rewrite(segment, steps)).thenApply(rewritten -> {
            counts.onSegmentMended();
            steps.forEach(this::report);
            return new Unmended(lost, List.of());
        });
    }

    /** Oldest first, as compaction goes: a crash then leaves no value without the tombstone that deletes it. */
    private CompletionStage<?> replaceSegmentsBefore(SegmentView damaged, StretchPlan plan) {
        return inTurn(
                own.segmentsBelow(damaged.baseOffset()),
                earlier -> rewrite(
                        earlier,
                        List.of(new Step(
                                new SegmentStretch(0, earlier.size(), earlier.baseOffset(), earlier.endOffset(), false),
                                plan))));
    }

    private CompletionStage<?> rewrite(SegmentView segment, List<Step> steps) {
        SegmentPatch patch = own.patch(segment);
        return inTurn(steps, step -> apply(segment, step, patch))
                .thenRunAsync(patch::commit, lane)
                .whenComplete((committed, failure) -> patch.close());
    }

    private CompletionStage<?> apply(SegmentView segment, Step step, SegmentPatch patch) {
        SegmentStretch stretch = step.stretch();
        if (step.plan() instanceof StretchPlan.Keep) {
            patch.keep(stretch);
            return completedFuture(null);
        }
        patch.replace(stretch);
        if (step.plan() instanceof StretchPlan.Fetch fetch) {
            return transfer(stretch, fetch.wanted(), new RangeTransfer.Sink(patch::append, lost -> require(false)))
                    .thenAccept(arrived -> require(fetch.holdsFor(stretch, arrived)));
        }
        if (step.plan() instanceof StretchPlan.Skip skip) {
            return transfer(stretch, skip.wanted(), new RangeTransfer.Sink(patch::append, lost -> {
                        require(skip.allows(lost));
                        patch.appendNothing(lost);
                    }))
                    .thenRun(() -> own.setAside(segment, stretch));
        }
        patch.append(((StretchPlan.Rewrite) step.plan()).batches());
        return completedFuture(null);
    }

    private CompletionStage<CopySurvey> transfer(
            SegmentStretch stretch, RangeTransfer.Wanted wanted, RangeTransfer.Sink sink) {
        return new RangeTransfer(peers, own, stretch, wanted, sink, lane).run();
    }

    private static void require(boolean asPlanned) {
        if (!asPlanned) {
            throw new ApiException(
                    ErrorCode.REPLICA_NOT_AVAILABLE,
                    "The other replica's copy has changed or gone while it was fetched.");
        }
    }

    private void report(Step step) {
        DamagedRange range = step.range();
        if (step.plan() instanceof StretchPlan.Fetch fetch) {
            LOG.info(
                    "Mended {} of {} from brokers {}{}",
                    range,
                    own.log().partition(),
                    fetch.survey().sources(),
                    step.replacesEarlierRecords() ? ", with all before them, which is compacted further there" : "");
        } else if (step.plan() instanceof StretchPlan.Skip) {
            counts.onRangeSkipped();
        } else if (step.plan() instanceof StretchPlan.Rewrite rewrite
                && rewrite.batches().isReadable()) {
            LOG.info("Mended the batch headers at {} of {}", range, own.log().partition());
        }
    }
}
