package io.rookery.tiering.read;

import io.rookery.runtime.Clock;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.RemoteIndex;
import io.rookery.tiering.store.ObjectStore;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** The indexes that were used last. Those who ask for one at the same time share a request. Any thread may use it. */
final class RemoteIndexCache {
    /** As they are stored. Decoded, they take about twice that. */
    static final long MAX_BYTES = 8 << 20;

    /** A request that has taken so long may hang although the store works again, so the next reader makes another. */
    static final long STALE_MILLIS = 5000;

    private static final int OVERHEAD_BYTES = 512;

    private record Entry(CompletableFuture<RemoteIndex> index, long bytes, long askedMillis) {}

    private final ObjectStore store;
    private final Executor workers;
    private final Clock clock;
    private final Map<String, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    RemoteIndexCache(ObjectStore store, Executor workers, Clock clock) {
        this.clock = clock;
        this.store = store;
        this.workers = workers;
    }

    CompletionStage<RemoteIndex> get(String key, ManifestNode segment) {
        Entry entry;
        synchronized (this) {
            Entry known = entries.get(key);
            long nowMillis = clock.monotonicMillis();
            if (known != null && (known.index().isDone() || nowMillis - known.askedMillis() < STALE_MILLIS)) {
                return known.index().copy();
            }
            entry = new Entry(
                    known == null ? new CompletableFuture<>() : known.index(),
                    (long) segment.indexBytes() + OVERHEAD_BYTES,
                    nowMillis);
            entries.put(key, entry);
            bytes += known == null ? entry.bytes() : 0;
            for (var oldest = entries.values().iterator(); bytes > MAX_BYTES && entries.size() > 1; oldest.remove()) {
                bytes -= oldest.next().bytes();
            }
        }
        store.get(key, segment.bytes(), segment.indexBytes())
                .thenApplyAsync(stored -> RemoteIndex.decode(key, stored), workers)
                .whenComplete((index, failure) -> {
                    if (failure == null) {
                        entry.index().complete(index);
                    } else {
                        forget(key, entry);
                        entry.index().completeExceptionally(failure);
                    }
                });
        return entry.index().copy();
    }

    private synchronized void forget(String key, Entry failed) {
        Entry known = entries.get(key);
        if (known != null && known.index() == failed.index()) {
            entries.remove(key);
            bytes -= known.bytes();
        }
    }
}
