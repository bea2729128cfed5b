package io.rookery.replication.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.replication.replica.Replica;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Finds a record by its time, whether it is local or remote. Both methods are slow, as a log's are. */
public record TimeSearch(Replica replica, Executor readers) {
    public CompletionStage<Optional<TimestampedOffset>> firstAtOrAfter(long timestamp) {
        Log log = replica.log();
        long localStart = log.localStartOffset();
        CompletionStage<Optional<TimestampedOffset>> found = localStart <= log.startOffset()
                ? completedFuture(log.firstAtOrAfter(timestamp))
                : replica.remote()
                        .firstAtOrAfter(timestamp, localStart)
                        .thenApplyAsync(remote -> remote.or(() -> log.firstAtOrAfter(timestamp)), readers);
        return found.thenCompose(record ->
                record.filter(remote -> remote.offset() < localStart).isEmpty() && hasOffloadedSince(localStart)
                        ? firstAtOrAfter(timestamp)
                        : completedFuture(record));
    }

    public CompletionStage<Optional<TimestampedOffset>> largestTimestamp() {
        Log log = replica.log();
        Optional<TimestampedOffset> local = log.largestTimestamp();
        // Asked after the search, so that no segment can have slipped between the two.
        long localStart = log.localStartOffset();
        return localStart <= log.startOffset()
                ? completedFuture(local)
                : replica.remote()
                        .largestTimestamp(
                                local.map(TimestampedOffset::timestamp).orElse(0L), localStart)
                        .thenApply(remote -> remote.or(() -> local));
    }

    /** If so, neither search has seen those segments. */
    private boolean hasOffloadedSince(long localStart) {
        return replica.log().localStartOffset()
                > Math.max(localStart, replica.log().startOffset());
    }
}
