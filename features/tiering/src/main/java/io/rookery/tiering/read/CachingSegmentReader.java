package io.rookery.tiering.read;

import static io.rookery.tiering.layout.RemoteIndex.BLOCK_BYTES;
import static java.util.Objects.requireNonNull;

import io.rookery.runtime.Clock;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Stages;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.RemoteIndex;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Fetches only the blocks that a seek needs. A read that begins where an earlier one has ended shows a consumer that
 * goes on, and the blocks ahead of it are then fetched in a few large requests side by side.
 */
public final class CachingSegmentReader implements RemoteSegmentReader {
    /** Twice what a consumer has lately read lies ahead of it, so one that is slow or soon stops wastes little. */
    private static final int PACES_AHEAD = 2;

    private static final int REQUESTS_AHEAD = 4;
    private static final int USUAL_BLOCKS_AHEAD = (16 << 20) / BLOCK_BYTES;
    /** A consumer that would use those up in a few round trips gets more requests of the same size. */
    private static final int MAX_BLOCKS_AHEAD = 2 * USUAL_BLOCKS_AHEAD;

    private static final int FAST_PACES_PER_WINDOW = 3;

    /** A block that is on its way. */
    private static final class Pending {
        final List<Consumer<ByteBuffer>> copies = new ArrayList<>(0);
        final CompletableFuture<Void> copied = new CompletableFuture<>();
        boolean isAhead;
        long askedMillis;
    }

    /** One request, for the blocks from the first up to the end. */
    private record Range(String key, RemoteIndex index, int first, int end) {}

    private final ObjectStore store;
    private final Clock clock;
    private final RemoteIndexCache indexes;
    // Guarded by this. No stage is completed, and no request made, under the lock.
    private final BlockCache cache;
    private final Map<BlockCache.Id, Pending> pending = new HashMap<>();
    private final ReadPace pace = new ReadPace();
    private int pendingAhead;

    public CachingSegmentReader(ObjectStore store, long cacheBytes, Environment environment) {
        this.store = store;
        clock = environment.clock();
        indexes = new RemoteIndexCache(store, environment.scheduler().workers(), clock);
        cache = new BlockCache(cacheBytes, clock);
    }

    @Override
    public CompletionStage<RemoteIndex> index(String key, ManifestNode segment) {
        return indexes.get(key, segment);
    }

    @Override
    public CompletionStage<?> read(String key, RemoteIndex index, int position, ByteBuffer target, NextSegment next) {
        ByteBuffer result = target.slice();
        int length = result.limit();
        int first = position / BLOCK_BYTES;
        int end = blocksIn((long) position + length);
        List<Range> requests = new ArrayList<>();
        List<CompletionStage<Void>> copies = new ArrayList<>();
        boolean goesOn;
        double recent;
        synchronized (this) {
            recent = pace.add(key, end - first, clock.monotonicMillis());
            goesOn = isKnown(key, first) || isKnown(key, first - 1);
            plan(new Range(key, index, first, end), false, requests);
            for (int block = first; block < end; block++) {
                long shift = (long) block * BLOCK_BYTES - position;
                var id = new BlockCache.Id(key, block);
                ByteBuffer cached = cache.take(id);
                if (cached != null) {
                    copy(cached, shift, result);
                } else {
                    copies.add(await(id, bytes -> copy(bytes, shift, result)));
                }
            }
            if (goesOn) {
                planAhead(key, index, end, windowFor(recent), requestFor(recent), requests);
            }
        }
        requests.forEach(this::fetch);
        int beyond = end + windowFor(recent) - blocksIn(index.bytes());
        // One read can take a whole small segment, and then has no earlier one to go on from.
        if (beyond > 0 && (goesOn || length == index.bytes())) {
            readAhead(next, beyond, recent);
        }
        return Stages.all(copies);
    }

    synchronized int cachedBlocks() {
        return cache.size();
    }

    /** A failure shows once the consumer gets there. */
    private void readAhead(NextSegment next, int blocks, double recent) {
        next.find()
                .thenAccept(found -> found.ifPresent(segment -> index(segment.key(), segment.node())
                        .thenAccept(index -> {
                            List<Range> requests = new ArrayList<>();
                            synchronized (this) {
                                pace.raise(segment.key(), recent, clock.monotonicMillis());
                                planAhead(segment.key(), index, 0, blocks, requestFor(recent), requests);
                            }
                            requests.forEach(this::fetch);
                        })));
    }

    /** A request waits until it is of full size, since each is paid for. */
    private void planAhead(
            String key, RemoteIndex index, int from, int window, int requestBlocks, List<Range> requests) {
        int last = blocksIn(index.bytes());
        int block = from;
        while (block < Math.min(last, from + window)) {
            int end = Math.min(last, block + requestBlocks);
            if (isKnown(key, block)) {
                block++;
            } else if (end > from + window || end - block > cache.roomAhead() - pendingAhead) {
                return;
            } else {
                plan(new Range(key, index, block, end), true, requests);
                block = end;
            }
        }
    }

    /** Adds a request for each run of blocks that are neither cached nor on their way. */
    private void plan(Range wanted, boolean isAhead, List<Range> requests) {
        int start = wanted.first();
        for (int block = start; block <= wanted.end(); block++) {
            if (block == wanted.end() || isKnown(wanted.key(), block)) {
                if (block > start) {
                    requests.add(new Range(wanted.key(), wanted.index(), start, block));
                }
                start = block + 1;
            } else {
                Pending coming = pending.computeIfAbsent(new BlockCache.Id(wanted.key(), block), id -> new Pending());
                coming.askedMillis = clock.monotonicMillis();
                setAhead(coming, isAhead);
            }
        }
    }

    private CompletableFuture<Void> await(BlockCache.Id id, Consumer<ByteBuffer> copy) {
        Pending coming = requireNonNull(pending.get(id));
        setAhead(coming, false);
        coming.copies.add(copy);
        return coming.copied;
    }

    private void setAhead(Pending block, boolean isAhead) {
        pendingAhead += (isAhead ? 1 : 0) - (block.isAhead ? 1 : 0);
        block.isAhead = isAhead;
    }

    private boolean isKnown(String key, int block) {
        var id = new BlockCache.Id(key, block);
        Pending coming = pending.get(id);
        return coming == null
                ? cache.contains(id)
                : clock.monotonicMillis() - coming.askedMillis < RemoteIndexCache.STALE_MILLIS;
    }

    private void fetch(Range range) {
        long from = (long) range.first() * BLOCK_BYTES;
        int length = (int) (Math.min(range.index().bytes(), (long) range.end() * BLOCK_BYTES) - from);
        var blocks = new BlockAssembler(
                length,
                (bytes, number) ->
                        accept(new BlockCache.Id(range.key(), range.first() + number), range.index(), bytes));
        store.stream(range.key(), from, length, blocks).whenComplete((done, failure) -> {
            for (int block = range.first() + blocks.close(); block < range.end(); block++) {
                settle(new BlockCache.Id(range.key(), block), null).completeExceptionally(failure);
            }
        });
    }

    /** Block by block, so that damage fails no read of its neighbours. */
    private void accept(BlockCache.Id id, RemoteIndex index, ByteBuffer bytes) {
        try {
            index.verify(id.key(), id.block(), bytes);
            settle(id, bytes).complete(null);
        } catch (ObjectStoreException | OutOfMemoryError failure) {
            settle(id, null).completeExceptionally(failure);
        }
    }

    private synchronized CompletableFuture<Void> settle(BlockCache.Id id, @Nullable ByteBuffer bytes) {
        Pending arrived = pending.get(id);
        if (arrived == null) {
            // Another request for it has ended first.
            return new CompletableFuture<>();
        }
        if (bytes != null) {
            cache.put(id, bytes, arrived.isAhead);
            arrived.copies.forEach(copy -> copy.accept(bytes));
        }
        pending.remove(id);
        setAhead(arrived, false);
        return arrived.copied;
    }

    /** The shift is where the block begins in the result. It is negative if the result begins inside the block. */
    private static void copy(ByteBuffer block, long shift, ByteBuffer result) {
        int skipped = (int) Math.max(0, -shift);
        int at = (int) Math.max(0, shift);
        result.put(at, block, skipped, Math.min(block.limit() - skipped, result.limit() - at));
    }

    private static int windowFor(double recentBlocks) {
        return Math.max(
                usualWindowFor(recentBlocks), (int) Math.min(MAX_BLOCKS_AHEAD, recentBlocks / FAST_PACES_PER_WINDOW));
    }

    private static int usualWindowFor(double recentBlocks) {
        return (int) Math.min(USUAL_BLOCKS_AHEAD, PACES_AHEAD * recentBlocks);
    }

    private static int requestFor(double recentBlocks) {
        return Math.max(
                usualWindowFor(recentBlocks) / REQUESTS_AHEAD,
                Math.min(usualWindowFor(recentBlocks) / 2, (2 << 20) / BLOCK_BYTES));
    }

    private static int blocksIn(long bytes) {
        return (int) ((bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    }
}
