package io.rookery.replication.replica;

import io.rookery.protocol.ErrorCode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A leader's writes that wait for other replicas, by what each waits for. Its replica's lock protects it. What is taken
 * from it is answered once that lock is left.
 */
final class UnansweredWrites {
    /** The writes whose fate one look at the followers has decided. */
    record Decided(List<CompletableFuture<ErrorCode>> acksAll, List<CompletableFuture<ErrorCode>> confirmed) {}

    private final WaitingWrites acksAll = new WaitingWrites();
    private final WaitingWrites unconfirmed = new WaitingWrites();
    private final WaitingWrites uncopied = new WaitingWrites();

    /** Waits for the high watermark, and fails when the ISR falls below the minimum. */
    CompletableFuture<ErrorCode> awaitAcksAll(long endOffset) {
        return acksAll.add(endOffset);
    }

    /** Waits for the high watermark, however small the ISR becomes. */
    void awaitHighWatermark(long endOffset, CompletableFuture<ErrorCode> outcome) {
        unconfirmed.add(endOffset, outcome);
    }

    /** Waits only for the replicas that could lead next, however few those are. */
    void awaitCopies(long endOffset, CompletableFuture<ErrorCode> outcome) {
        uncopied.add(endOffset, outcome);
    }

    /** Below the minimum ISR, every write with acks=all is decided: it has failed. */
    Decided takeDecided(long highWatermark, long copiedOffset, boolean belowMinimum) {
        return new Decided(
                belowMinimum ? acksAll.takeAll() : acksAll.takeUpTo(highWatermark),
                both(unconfirmed.takeUpTo(highWatermark), uncopied.takeUpTo(copiedOffset)));
    }

    List<CompletableFuture<ErrorCode>> takeAll() {
        return both(acksAll.takeAll(), both(unconfirmed.takeAll(), uncopied.takeAll()));
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return second.isEmpty()
                ? first
                : Stream.concat(first.stream(), second.stream()).toList();
    }
}
