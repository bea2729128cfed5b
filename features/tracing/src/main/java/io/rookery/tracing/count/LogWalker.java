package io.rookery.tracing.count;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.replication.replica.Replica;
import io.rookery.tracing.note.OffsetSpan;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Reads a span of a log that this broker leads, with its aborted and expired records, on the clients' readers. */
public record LogWalker(ReplicaReader reader, Executor readers) {
    private static final int READ_BYTES = 1 << 20;

    /**
     * Ends early where the log does, or when the visitor says false. The visitor may be shown batches beyond the span.
     *
     * @param isStable whether it ends at the last stable offset, and so knows which batches were aborted
     * @param pace is asked before each read
     * @return the offset that it has reached
     */
    public CompletionStage<Long> walk(
            Replica replica,
            int leaderEpoch,
            OffsetSpan span,
            boolean isStable,
            Supplier<CompletionStage<?>> pace,
            Predicate<ReplicaRead> visitor) {
        if (span.size() == 0) {
            return completedFuture(span.from());
        }
        ReadOptions options = (isStable ? ReadOptions.committed(READ_BYTES) : ReadOptions.uncommitted(READ_BYTES))
                .withExpired()
                .forClient();
        var next = new AtomicLong(span.from());
        return ReadLoop.repeat(
                        readers,
                        () -> pace.get()
                                .thenComposeAsync(
                                        allowed -> reader.read(replica, leaderEpoch, next.get(), options), readers)
                                .thenApply(read -> {
                                    next.set(Math.min(read.nextOffset(), span.to()));
                                    return visitor.test(read)
                                            && read.nextOffset() > read.fromOffset()
                                            && next.get() < span.to();
                                }))
                .thenApply(done -> next.get());
    }
}
