package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.log.cleaner.LogOffload;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.Replica;
import io.rookery.tiering.layout.Manifest;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.RemoteRange;
import io.rookery.tiering.layout.SegmentIndexer;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Adds objects to one lease's manifest. Each is named in the head before it is sent, so that none can be forgotten. */
final class RemoteUploads {
    /** Clocks that differ by less than this only delay a deletion by as much. */
    private static final long CLOCK_SKEW_MILLIS = 3_600_000;
    /** How long a request that has failed, or an earlier leader's, may still be on its way. */
    private static final long LATEST_ARRIVAL_MILLIS = 15 * 60_000;
    // More would only lengthen the head while the store is down.
    private static final int MAX_FAILED = 4;
    /**
     * One connection is slower than a partition can be written, and each upload has round trips before and after it. If
     * all of them fail, there must still be room for another attempt.
     */
    private static final int MAX_SIDE_BY_SIDE = MAX_FAILED - 1;

    private static final int MAX_LEFTOVERS = 2 * RemoteCleanup.MAX_DROPPED;

    /** A segment that is verified in the store, with the leader epoch of its last record. */
    private record Stored(ManifestNode segment, int lastEpoch) {}

    private final TieringContext context;
    private final Replica replica;
    private final Log log;
    private final PartitionFolder folder;
    private final int epoch;
    private final HeadLease lease;
    private final UploadSlots slots;
    /** When each leftover may be deleted. A request that has failed, or another leader's, may still be on its way. */
    private final Map<String, Long> deletableMillis = new HashMap<>();

    /** When each of those is deleted once more. The head cannot list them for so long, or uploads would be held up. */
    private final Map<String, Long> repeatMillis = new LinkedHashMap<>();

    private final Set<String> failed = new HashSet<>();

    RemoteUploads(
            TieringContext context,
            Replica replica,
            PartitionFolder folder,
            int epoch,
            HeadLease lease,
            UploadSlots slots) {
        this.context = context;
        this.replica = replica;
        this.log = replica.log();
        this.folder = folder;
        this.epoch = epoch;
        this.lease = lease;
        this.slots = slots;
        lease.head().leftovers().forEach(this::spare);
    }

    /** It costs no more than a look at memory. */
    boolean areDue() {
        return lease.head().manifest().needsFold() || nextEnd().isPresent();
    }

    /** Whether so much waits to be deleted that nothing is uploaded. */
    boolean areHeldUp() {
        return failed.size() >= MAX_FAILED || lease.head().leftovers().size() >= MAX_LEFTOVERS;
    }

    List<String> deletableLeftovers() {
        deletableMillis.values().removeIf(due -> due <= context.clock().monotonicMillis());
        Stream<String> again = repeatMillis.entrySet().stream()
                .filter(due -> due.getValue() <= context.clock().monotonicMillis())
                .map(Map.Entry::getKey);
        return Stream.concat(lease.head().leftovers().stream(), again)
                .distinct()
                .filter(name -> !deletableMillis.containsKey(name))
                .limit(ObjectStore.MAX_KEYS)
                .toList();
    }

    void onDeleted(List<String> leftovers) {
        leftovers.forEach(failed::remove);
        leftovers.forEach(name -> repeatMillis.computeIfPresent(
                name, (same, due) -> due <= context.clock().monotonicMillis() ? null : due));
    }

    CompletionStage<?> uploadNext() {
        return lease.head().manifest().needsFold()
                ? uploadPage()
                : slots.run(bytesIn(nextBase(), nextEnd().orElse(nextBase())), this::uploadSegments);
    }

    private long bytesIn(long base, long end) {
        var offload = new LogOffload(log);
        return Math.max(0, offload.bytesFrom(offload.segmentStart(base)) - offload.bytesFrom(end));
    }

    private long nextBase() {
        return Math.max(lease.head().range().endOffset(), log.localStartOffset());
    }

    private OptionalLong nextEnd() {
        RemoteHead head = lease.head();
        long base = nextBase();
        // A follower can only begin at the end of an object, so one without batches carries the producers.
        boolean lacksProducers = base > log.startOffset()
                && (base > head.range().endOffset() || head.manifest().endsWithCut());
        return ifStable(lacksProducers ? OptionalLong.of(base) : new LogOffload(log).closedSegmentEnd(base));
    }

    private OptionalLong ifStable(OptionalLong end) {
        return end.isPresent() && end.getAsLong() <= log.lastStableOffset() ? end : OptionalLong.empty();
    }

    private CompletionStage<Void> uploadPage() {
        Manifest.Fold fold = lease.head().manifest().fold(epoch, context.newId());
        return store(fold.page(), fold.content())
                .thenCompose(stored -> record(fold.page(), head -> head.with(fold.folded())));
    }

    /**
     * Sends the next few segments side by side, and records each once those before it are recorded. It ends only when
     * all have, since the head is published next. What follows a failure stays a leftover.
     */
    private CompletionStage<Void> uploadSegments() {
        long first = nextBase();
        long end = nextEnd().orElse(-1);
        if (lease.isLost() || end < first) {
            return completedFuture(null);
        }
        // Each attempt at a store that is down must leave only one object.
        int count = failed.isEmpty() ? MAX_SIDE_BY_SIDE : 1;
        CompletionStage<Void> recorded = storeSegment(first, end).thenCompose(this::recordSegment);
        while (--count > 0) {
            long base = end;
            end = ifStable(new LogOffload(log).closedSegmentEnd(base)).orElse(-1);
            if (end <= base || !slots.tryTake(bytesIn(base, end))) {
                break;
            }
            CompletionStage<Stored> stored = storeSegment(base, end).whenComplete((done, failure) -> slots.giveBack());
            CompletionStage<Void> earlier = recorded;
            recorded = stored.handle((done, failure) -> earlier)
                    .thenCompose(before -> before)
                    .thenCompose(before -> stored)
                    .thenCompose(this::recordSegment);
        }
        return recorded;
    }

    private CompletionStage<Void> recordSegment(Stored stored) {
        return record(stored.segment(), head -> plus(head, stored.segment(), stored.lastEpoch()));
    }

    private CompletionStage<Stored> storeSegment(long base, long end) {
        long nowMillis = context.clock().wallMillis();
        long aheadMillis = Math.max(CLOCK_SKEW_MILLIS, replica.policy().log().expectedAheadMillis());
        var content = new SegmentContent(
                log,
                base,
                end,
                new SegmentIndexer(base, nowMillis, nowMillis + Math.min(aheadMillis, Long.MAX_VALUE - nowMillis)));
        Uuid id = context.newId();
        return index(content)
                .thenCompose(indexed -> context.onDisk(() -> content.finish(epoch, id)))
                .thenCompose(segment -> {
                    int lastEpoch = log.epochAt(end - 1);
                    replica.requireLeader(epoch);
                    return store(segment, content).thenApply(stored -> new Stored(segment, lastEpoch));
                })
                .whenComplete((done, failure) -> content.close());
    }

    private CompletionStage<Void> index(SegmentContent content) {
        return context.onDisk(content::indexSome).thenCompose(more -> {
            // Only an unchanged term proves that the log was not cut under the reads.
            replica.requireLeader(epoch);
            return more ? index(content) : completedFuture(null);
        });
    }

    /** Records may have been deleted meanwhile, also all of these. */
    private RemoteHead plus(RemoteHead head, ManifestNode segment, int lastEpoch) {
        RemoteRange range = head.range();
        if (range.isEmpty() && range.endOffset() >= segment.endOffset()) {
            return head.plusLeftovers(List.of(segment.name()));
        }
        long start = Math.min(segment.baseOffset(), log.startOffset());
        RemoteRange before = range.isEmpty() && start > range.endOffset() ? range.raisedTo(start, epoch) : range;
        return head.with(head.manifest().plus(segment)).with(before.plus(segment, lastEpoch));
    }

    private CompletionStage<Void> store(ManifestNode node, ObjectContent content) {
        List<String> name = List.of(node.name());
        String key = folder.key(node);
        return lease.note(lease.head().plusLeftovers(name))
                .thenCompose(noted -> context.onLane(context.store().put(key, content)))
                .whenComplete((stored, failure) -> {
                    if (failure != null) {
                        failed.add(node.name());
                        spare(node.name());
                    }
                })
                // The next leader may have tried to delete it before it was there. No head can come to name it now.
                .thenCompose(stored -> lease.confirm().whenComplete((confirmed, fenced) -> {
                    if (fenced != null) {
                        context.store().delete(List.of(key));
                    }
                }));
    }

    private CompletionStage<Void> record(ManifestNode node, UnaryOperator<RemoteHead> change) {
        return lease.commit(change.apply(lease.head().minusLeftovers(List.of(node.name()))));
    }

    private void spare(String leftover) {
        deletableMillis.put(leftover, context.clock().monotonicMillis() + context.intervalMillis());
        repeatMillis.put(leftover, context.clock().monotonicMillis() + LATEST_ARRIVAL_MILLIS);
    }
}
