package io.rookery.healing.scrub;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.DamagedRange;
import io.rookery.log.repair.CompactionTraces;
import io.rookery.log.repair.LogRepair;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Finds out what can take the place of a damaged stretch. It fetches the copies only to look at them, and changes nothing. */
final class StretchPlanner {
    private final PeerReplicas peers;
    private final LogRepair own;
    private final SegmentView segment;
    private final SegmentStretch stretch;
    private final Executor lane;
    private @Nullable CompactionTraces traces;

    StretchPlanner(PeerReplicas peers, LogRepair own, SegmentView segment, SegmentStretch stretch, Executor lane) {
        this.peers = peers;
        this.own = own;
        this.segment = segment;
        this.stretch = stretch;
        this.lane = lane;
    }

    /** The ranges are those that an operator has agreed to give up. */
    CompletionStage<StretchPlan> plan(List<DamagedRange> approved) {
        if (!stretch.hasOffsets() || stretch.endOffset() <= own.log().startOffset()) {
            return completedFuture(new StretchPlan.Rewrite(Unpooled.EMPTY_BUFFER));
        }
        List<StretchPlan.Fetch> offers = new ArrayList<>();
        CompletionStage<?> asked = completedFuture(null);
        for (int source : peers.brokers()) {
            asked = asked.thenCompose(
                    previous -> offers.stream().anyMatch(offer -> offer.choice() == CopyChoice.AS_STORED)
                            ? completedFuture(null)
                            : offerOf(source).thenAccept(offer -> offer.ifPresent(offers::add)));
        }
        // The less that a copy replaces and the more that it holds, the less is taken on its source's word.
        Comparator<StretchPlan.Fetch> bestFirst = Comparator.comparing(StretchPlan.Fetch::choice)
                .thenComparingLong(offer -> -offer.survey().bytes());
        return asked.thenCompose(
                all -> firstThatHolds(offers.stream().sorted(bestFirst).iterator(), approved));
    }

    private CompletionStage<Optional<StretchPlan.Fetch>> offerOf(int source) {
        var asStored = RangeTransfer.Wanted.from(source, RangeTransfer.AS_STORED);
        return survey(stretch, asStored).thenApply(copy -> {
            CopyChoice choice = CopyChoice.of(stretch, copy, this::traces);
            return switch (choice) {
                case UNUSABLE -> Optional.empty();
                case AS_STORED -> Optional.of(new StretchPlan.Fetch(choice, asStored, copy));
                case CLEANED, WITH_EARLIER_RECORDS ->
                    Optional.of(new StretchPlan.Fetch(
                            choice,
                            RangeTransfer.Wanted.from(
                                    source, traces().orElseThrow().touchedBelow()),
                            copy));
            };
        });
    }

    private CompletionStage<StretchPlan> firstThatHolds(
            Iterator<StretchPlan.Fetch> offers, List<DamagedRange> approved) {
        if (!offers.hasNext()) {
            return fromAll(approved);
        }
        StretchPlan.Fetch offer = offers.next();
        if (offer.choice() == CopyChoice.AS_STORED) {
            return completedFuture(offer);
        }
        // This needs more of the source's log to be intact than the range.
        SegmentStretch needed = offer.choice() == CopyChoice.CLEANED
                ? stretch
                : new SegmentStretch(0, 0, 0, stretch.endOffset(), false);
        return survey(needed, offer.wanted()).thenCompose(trial -> {
            if (!trial.passedDamage()) {
                return offer.holdsFor(stretch, trial) ? completedFuture(offer) : firstThatHolds(offers, approved);
            }
            // The source's own repair may be waiting for this one.
            if (offer.choice() == CopyChoice.CLEANED
                    && CopyChoice.isWhatWasLost(stretch, trial, traces().orElseThrow())) {
                return completedFuture(new StretchPlan.Fetch(offer.choice(), offer.wanted(), trial));
            }
            trial.sources().forEach(source -> peers.giveUpOn(source, PeerReplicas.IS_DAMAGED));
            return firstThatHolds(offers, approved);
        });
    }

    /** Each of the others may be damaged in another part of the stretch. */
    private CompletionStage<StretchPlan> fromAll(List<DamagedRange> approved) {
        var pieces = new RangeTransfer.Wanted(peers.brokers(), RangeTransfer.AS_STORED, own.isCompacted(), true);
        return survey(stretch, pieces).thenApply(copy -> {
            if (CopyChoice.of(stretch, copy, this::traces) == CopyChoice.AS_STORED) {
                return new StretchPlan.Fetch(CopyChoice.AS_STORED, pieces, copy);
            }
            // Offsets that no neighbour vouches for are believed only once no other replica can say better.
            Optional<ByteBuf> salvaged =
                    own.salvage(segment, stretch, peers.silences().isEmpty() || !approved.isEmpty());
            if (salvaged.isPresent()) {
                return new StretchPlan.Rewrite(salvaged.get());
            }
            List<DamagedRange> lost = copy.missing().isEmpty()
                    ? List.of(new DamagedRange(stretch.baseOffset(), stretch.endOffset()))
                    : copy.missing();
            // Even then, no aborted record may come back.
            var skip = new StretchPlan.Skip(
                    own.isCompacted() ? new RangeTransfer.Wanted(peers.brokers(), 0, true, true) : pieces, approved);
            return lost.stream().allMatch(skip::allows) ? skip : new StretchPlan.Keep(lost);
        });
    }

    private CompletionStage<CopySurvey> survey(SegmentStretch range, RangeTransfer.Wanted wanted) {
        return new RangeTransfer(peers, own, range, wanted, RangeTransfer.Sink.NONE, lane).run();
    }

    private Optional<CompactionTraces> traces() {
        if (traces == null && own.isCompacted()) {
            traces = own.tracesAround(stretch.baseOffset());
        }
        return Optional.ofNullable(traces);
    }
}
