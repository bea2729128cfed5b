package io.rookery.queues.leader;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.Partition;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.RedriveMark;
import io.rookery.protocol.message.RedriveShareRecordsRequest.Mark;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.queues.state.EpochHistory;
import io.rookery.queues.state.RedriveMarks;
import io.rookery.queues.state.ShareSummary;
import io.rookery.queues.state.StoredShareState;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** An operator's requests about one share partition. Call it in a task of the host. Failures are in the stage. */
public final class SharePartitionAdmin {
    private final SharePartitionLeader leader;
    private final LedPartition led;
    private final ShareLogQueries queries;

    public SharePartitionAdmin(SharePartitionLeader leader) {
        this.leader = leader;
        led = leader.led();
        queries = new ShareLogQueries(led);
    }

    /** A partition that is not loaded stays so, unless it owes dead letters or has just been reset. */
    public CompletionStage<Partition> describe(boolean startIfNew) {
        Partition.Builder answer = Partition.builder()
                .partitionIndex(led.id().index())
                .leaderEpoch(led.replica().term().epoch())
                .problem(led.host().policy().problem());
        LoadedSharePartition loaded = leader.loaded();
        // A loaded start may not be stored yet.
        if (loaded != null && !startIfNew) {
            long end = led.log().highWatermark();
            ShareSummary summary = loaded.summary(end, led.nowMillis());
            if (loaded.problem() != null) {
                answer.problem(loaded.problem());
            }
            leader.afterStep();
            return complete(answer.deadLetterProblem(loaded.deadLetterProblem()), summary, loaded.redriveMarks(), end);
        }
        if (leader.loadProblem() != null) {
            answer.problem(leader.loadProblem());
        }
        return led.context()
                .store()
                .read(led.key())
                .thenCompose(entries -> entries.isEmpty() && startIfNew ? start() : completedFuture(entries))
                .thenComposeAsync(
                        entries -> describe(entries, answer),
                        led.context().scheduler().workers());
    }

    /** Each offset comes with the leader epoch of its record, or -1. */
    public CompletionStage<RedriveShareRecordsResponse> redrive(
            NavigableMap<Long, Integer> epochs, Optional<Mark> mark) {
        Set<Long> offsets = epochs.keySet();
        CompletionStage<Boolean> hasState = leader.loaded() != null
                ? completedFuture(true)
                : led.context().store().read(led.key()).thenApply(entries -> !entries.isEmpty());
        return hasState.thenComposeAsync(has -> has ? load() : noState(), led.host())
                .thenComposeAsync(
                        loaded -> {
                            var replaced = new TreeSet<>(offsets.stream()
                                    .filter(offset -> isReplaced(offset, requireNonNull(epochs.get(offset))))
                                    .toList());
                            // Taken for unfinished, the record would stay dead behind the mark.
                            if (mark.isPresent()
                                    && offsets.stream()
                                            .anyMatch(offset ->
                                                    !replaced.contains(offset) && loaded.owesDeadLetter(offset))) {
                                throw new ApiException(
                                        ErrorCode.OFFSET_NOT_AVAILABLE,
                                        "A dead letter of these records is still being written. Try again.");
                            }
                            var finished = new TreeSet<>(
                                    offsets.stream().filter(loaded::isFinished).toList());
                            var sought = new TreeSet<>(finished);
                            sought.removeAll(replaced);
                            // A lost record is missing, whatever the group has done with the one in its place.
                            finished.addAll(replaced);
                            return queries.presentAmong(sought, led.host().policy())
                                    .thenComposeAsync(
                                            present -> redrive(loaded, offsets, finished, present, mark), led.host());
                        },
                        led.host());
    }

    @SuppressWarnings("ReferenceEquality") // Each load makes another.
    private CompletionStage<RedriveShareRecordsResponse> redrive(
            LoadedSharePartition loaded,
            Set<Long> offsets,
            Set<Long> finished,
            Set<Long> present,
            Optional<Mark> mark) {
        if (leader.closeIfDeposed() || leader.loaded() != loaded) {
            throw led.notLeader();
        }
        // Another redrive may have come between.
        var redriven = new TreeSet<>(present.stream().filter(loaded::isFinished).toList());
        List<Long> missing =
                finished.stream().filter(offset -> !present.contains(offset)).toList();
        List<Long> unfinished = offsets.stream()
                .filter(offset ->
                        !finished.contains(offset) || (present.contains(offset) && !redriven.contains(offset)))
                .toList();
        var stored = new CompletableFuture<Void>();
        boolean changesNothing = mark.filter(
                        next -> isReached(loaded, next) || (!missing.isEmpty() && !next.skipsMissing()))
                .isPresent();
        // A repeated request too is answered only once the first one's change is replicated.
        loaded.redrive(
                changesNothing ? List.of() : List.copyOf(redriven),
                mark.filter(next -> !changesNothing)
                        .map(next -> new RedriveMarks.Mark(deadLettersOf(next), next.leaderEpoch(), next.offset())),
                error -> complete(stored, error));
        leader.afterStep();
        return stored.thenApply(done -> new RedriveShareRecordsResponse(ErrorCode.NONE, null, missing, unfinished));
    }

    private boolean isReplaced(long offset, int epoch) {
        if (epoch < 0) {
            return false;
        }
        int found = led.log().epochAt(offset);
        return offset >= led.log().endOffset() || (found >= 0 && found != epoch);
    }

    /** Throws if the stored mark is neither this one nor the one that its sender went by. */
    private static boolean isReached(LoadedSharePartition loaded, Mark next) {
        RedriveMarks marks = loaded.redriveMarks();
        if (marks.marks().contains(new RedriveMarks.Mark(deadLettersOf(next), next.leaderEpoch(), next.offset()))) {
            return true;
        }
        if (marks.offsetIn(deadLettersOf(next)) != next.previousOffset()) {
            throw new ApiException(
                    ErrorCode.INVALID_RECORD_STATE, "Another redrive has come between. Run this one again.");
        }
        return false;
    }

    private static TopicIdPartition deadLettersOf(Mark mark) {
        return new TopicIdPartition(mark.topicId(), mark.partitionIndex());
    }

    private CompletionStage<LoadedSharePartition> load() {
        var ready = new CompletableFuture<Void>();
        CompletionStage<LoadedSharePartition> loaded = ready.thenApply(done -> requireNonNull(leader.loaded()));
        leader.whenLoaded(error -> complete(ready, error));
        return loaded;
    }

    private CompletionStage<LoadedSharePartition> noState() {
        throw new ApiException(
                ErrorCode.GROUP_ID_NOT_FOUND,
                "The group has no state in " + led.replica().id() + ", so it has finished nothing there.");
    }

    private CompletionStage<NavigableMap<Long, Bytes>> start() {
        return queries.startingEntries()
                .thenCompose(entries -> led.context().store().putIfEmpty(led.key(), entries));
    }

    private CompletionStage<Partition> describe(NavigableMap<Long, Bytes> entries, Partition.Builder answer) {
        long end = led.log().highWatermark();
        if (entries.isEmpty()) {
            return completedFuture(answer.endOffset(end).build());
        }
        StoredShareState stored = StoredShareState.read(entries);
        ShareSummary summary = stored.summary(
                led.log().startOffset(), LoadedSharePartition.agreedEnd(stored, led.log()), end, led.wallMillis());
        if (summary.deadLettersWaiting() > 0) {
            completedFuture(null).thenComposeAsync(now -> load(), led.host());
        }
        if (stored.head().epochs().equals(EpochHistory.UNKNOWN)
                && stored.head().endOffset() > led.log().startOffset()) {
            // A reset has come from the coordinator. A load stores its epochs, and cuts it back to the log's end.
            return completedFuture(null)
                    .thenComposeAsync(now -> load(), led.host())
                    .thenCompose(loaded -> complete(answer, summary, stored.redriveMarks(), end));
        }
        return complete(answer, summary, stored.redriveMarks(), end);
    }

    private CompletionStage<Partition> complete(
            Partition.Builder answer, ShareSummary summary, RedriveMarks marks, long end) {
        answer.redriveMarks(marks.marks().stream()
                .map(mark -> new RedriveMark(
                        mark.deadLetters().topicId(), mark.deadLetters().index(), mark.leaderEpoch(), mark.offset()))
                .toList());
        answer.startOffset(summary.startOffset())
                .endOffset(end)
                .lag(summary.lag())
                .waiting(summary.waiting())
                .held(summary.held())
                .backingOff(summary.backingOff())
                .deadLettersWaiting(summary.deadLettersWaiting())
                .dead(summary.dead())
                .removedByRetention(summary.removedByRetention());
        return summary.lag() == 0
                ? completedFuture(answer.build())
                : queries.timestampAt(summary.startOffset())
                        .thenApply(
                                timestamp -> answer.oldestTimestamp(timestamp).build());
    }

    private static void complete(CompletableFuture<Void> future, ApiError outcome) {
        if (outcome.isFailure()) {
            future.completeExceptionally(new ApiException(outcome.code(), String.valueOf(outcome.message())));
        } else {
            future.complete(null);
        }
    }
}
