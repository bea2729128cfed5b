package io.rookery.routing.delivery;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.LocateCopiesRequest;
import io.rookery.protocol.message.LocateCopiesResponse;
import io.rookery.routing.cursor.StepPlan;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Finds out from a target partition's leader how far a plan's producer has come there. */
final class CopyLocator {
    static final short WRITING_EPOCH = 0;
    static final short FENCING_EPOCH = 1;

    private static final int PAUSE_MILLIS = 20;
    private static final int MAX_PAUSES = 100;

    /**
     * What is committed of all that the producer had written when the search began.
     *
     * @param lastSequence -1 if there is nothing
     * @param isConclusive false if the producer is forgotten, and the records that would tell are deleted
     */
    record Found(int lastSequence, boolean isFenced, boolean isConclusive) {}

    private final DeliveryContext context;
    private final StepPlan plan;
    private final StepPlan.Share share;
    private final boolean fences;
    private final Executor executor;
    private final CompletableFuture<Found> found = new CompletableFuture<>();
    private @Nullable LocateCopiesResponse first;
    private int lastSequence = -1;
    private int pauses;

    private CopyLocator(
            DeliveryContext context, StepPlan plan, StepPlan.Share share, boolean fences, Executor executor) {
        this.context = context;
        this.plan = plan;
        this.share = share;
        this.fences = fences;
        this.executor = executor;
    }

    /** With a fence, the answer is final: the partition takes nothing more from the producer. */
    static CompletionStage<Found> locate(
            DeliveryContext context, StepPlan plan, StepPlan.Share share, boolean fences, Executor executor) {
        var locator = new CopyLocator(context, plan, share, fences, executor);
        locator.ask(share.targetOffset());
        return locator.found;
    }

    private void ask(long fromOffset) {
        var target = new TopicPartition(plan.target(), share.partition());
        int leader = context.cluster()
                .partition(target)
                .map(known -> known.term().leader())
                .orElse(LeaderAndEpoch.NO_LEADER);
        if (leader == LeaderAndEpoch.NO_LEADER) {
            found.completeExceptionally(new ApiException(ErrorCode.LEADER_NOT_AVAILABLE, target + " has no leader."));
            return;
        }
        context.peers()
                .ask(
                        leader,
                        new LocateCopiesRequest(
                                plan.targetId(), share.partition(), plan.producerId(), fromOffset, fences))
                .thenAcceptAsync(answer -> onAnswer(target, fromOffset, answer), executor)
                .exceptionally(failure -> {
                    found.completeExceptionally(failure);
                    return null;
                });
    }

    private void onAnswer(TopicPartition target, long fromOffset, LocateCopiesResponse answer) {
        if (answer.errorCode() != ErrorCode.NONE) {
            throw new ApiException(
                    answer.errorCode(),
                    "%s cannot be read (%s): %s".formatted(target, answer.errorCode(), answer.errorMessage()));
        }
        if (first == null) {
            first = answer;
        }
        if (answer.leaderEpoch() != first.leaderEpoch()) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, target + " has changed its leader.");
        }
        lastSequence = Math.max(lastSequence, answer.lastSequence());
        if (answer.nextOffset() >= first.endOffset()) {
            found.complete(new Found(
                    lastSequence, answer.fenced(), lastSequence >= 0 || answer.startOffset() <= share.targetOffset()));
        } else if (answer.nextOffset() > fromOffset) {
            ask(answer.nextOffset());
        } else if (++pauses <= MAX_PAUSES) {
            context.after(PAUSE_MILLIS, executor, () -> ask(answer.nextOffset()));
        } else {
            throw new ApiException(
                    ErrorCode.NOT_ENOUGH_REPLICAS, target + " commits no records. Bring its replicas back.");
        }
    }
}
