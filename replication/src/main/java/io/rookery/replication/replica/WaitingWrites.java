package io.rookery.replication.replica;

import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The writes that wait for a leader's high watermark, in order of offset. Its replica's lock protects it. */
final class WaitingWrites {
    private record Waiter(long endOffset, CompletableFuture<ErrorCode> outcome) {}

    private static final Comparator<Waiter> BY_OFFSET = Comparator.comparingLong(Waiter::endOffset);

    // Not a plain queue: a resent batch waits for its first, lower offset. Most replicas never need one.
    private @Nullable PriorityQueue<Waiter> waiters;

    CompletableFuture<ErrorCode> add(long endOffset) {
        var outcome = new CompletableFuture<ErrorCode>();
        add(endOffset, outcome);
        return outcome;
    }

    /** Others may complete the outcome first. Such waiters must not pile up while the high watermark stands still. */
    void add(long endOffset, CompletableFuture<ErrorCode> outcome) {
        if (waiters == null) {
            waiters = new PriorityQueue<>(1, BY_OFFSET);
        }
        while (!waiters.isEmpty() && waiters.element().outcome().isDone()) {
            waiters.remove();
        }
        waiters.add(new Waiter(endOffset, outcome));
    }

    /** The caller completes what it takes once it has left the lock. */
    List<CompletableFuture<ErrorCode>> takeUpTo(long offset) {
        if (waiters == null || !hasAnyUpTo(waiters, offset)) {
            return List.of();
        }
        List<CompletableFuture<ErrorCode>> taken = new ArrayList<>();
        while (hasAnyUpTo(waiters, offset)) {
            taken.add(waiters.remove().outcome());
        }
        return taken;
    }

    List<CompletableFuture<ErrorCode>> takeAll() {
        return takeUpTo(Long.MAX_VALUE);
    }

    static void complete(List<CompletableFuture<ErrorCode>> writes, ErrorCode outcome) {
        for (int i = 0; i < writes.size(); i++) {
            writes.get(i).complete(outcome);
        }
    }

    private static boolean hasAnyUpTo(PriorityQueue<Waiter> waiters, long offset) {
        return !waiters.isEmpty() && waiters.element().endOffset() <= offset;
    }
}
