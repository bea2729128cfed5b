package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressLease;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.Replica;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * A leader's sole right to change a head. A change is recorded in the progress store, which fences deposed leaders, and
 * only then published. After a change has failed the lease is lost, and what it knew counts no longer.
 */
final class HeadLease {

    private static final long ENTRY = 0;

    private final TieringContext context;
    private final ProgressLease lease;
    private final PublishedHeads heads;
    private final List<Long> published = new ArrayList<>();
    private RemoteHead head;
    private RemoteHead recorded;
    private boolean lost;

    /** The sequences are those in the bucket, latest first. */
    HeadLease(
            TieringContext context, ProgressLease lease, PublishedHeads heads, RemoteHead head, List<Long> sequences) {
        this.context = context;
        this.lease = lease;
        this.heads = heads;
        this.head = head;
        this.recorded = head;
        published.addAll(sequences);
    }

    /** Each topic is an owner, which spreads the heads over the store's partitions. */
    static ProgressKey keyOf(Replica replica) {
        Uuid topicId = replica.log().topicId();
        return new ProgressOwner("tiering", topicId.toString())
                .key(topicId, replica.id().partition());
    }

    static Optional<RemoteHead> storedIn(Map<Long, Bytes> entries, PartitionFolder folder) {
        return Optional.ofNullable(entries.get(ENTRY))
                .map(bytes -> RemoteHead.decode(
                        "for " + folder.prefix() + " in the progress store", ByteBuffer.wrap(bytes.toArray())));
    }

    /** With the changes that are under way. */
    RemoteHead head() {
        return head;
    }

    RemoteHead recorded() {
        return recorded;
    }

    /** False for a partition that has no head yet, and whose {@link #head} is only what it would begin with. */
    boolean exists() {
        return head.sequence() > 0;
    }

    boolean isLost() {
        return lost;
    }

    boolean isPublished() {
        return !exists() || (!published.isEmpty() && published.get(0) >= recorded.sequence());
    }

    boolean bucketHasNoHead() {
        return published.isEmpty();
    }

    /** For a change that readers must come to see. The head must be derived from the present {@link #head}. */
    CompletionStage<Void> commit(RemoteHead changed) {
        return note(changed.next(context.clock().wallMillis()));
    }

    /** For a change of the leftovers alone, which only later leaders need. */
    CompletionStage<Void> note(RemoteHead changed) {
        head = changed;
        return guarded(lease.write(Map.of(ENTRY, Bytes.wrap(changed.encode())), List.of()))
                .thenRun(() -> recorded = changed);
    }

    /** Succeeds only if no other leader had taken over before the call. */
    CompletionStage<Void> confirm() {
        return guarded(lease.confirm());
    }

    /** No upload may be under way: whoever took up this head would delete its object, which is among the leftovers. */
    CompletionStage<Void> publish() {
        RemoteHead latest = recorded;
        return context.onLane(heads.publish(latest)).thenCompose(stored -> {
            List<String> older = published.stream()
                    .filter(sequence -> sequence < latest.sequence())
                    .map(heads.folder()::headKey)
                    .toList();
            published.clear();
            published.add(latest.sequence());
            // They hide nothing, and the next lease finds any that stay.
            return older.isEmpty()
                    ? completedFuture(null)
                    : context.onLane(context.store().delete(older).exceptionally(failure -> null));
        });
    }

    /** Deletes the head from the progress store, and ends the lease. */
    CompletionStage<Void> erase() {
        return guarded(lease.write(Map.of(), List.of(ENTRY))).thenRun(this::close);
    }

    void close() {
        lost = true;
        lease.close();
    }

    private CompletionStage<Void> guarded(CompletionStage<Void> write) {
        return context.onLane(write).whenComplete((done, failure) -> lost |= failure != null);
    }
}
