package io.rookery.coordinator.progress;

import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.runtime.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys of one partition, and the memory that they take. A change returns the records that store it. */
final class ProgressTable {
    private final ProgressMemory memory;
    private final Clock clock;
    private final Map<ProgressOwner, Map<ProgressKey, StoredProgress>> byOwner = new LinkedHashMap<>();
    // Since when, with the oldest first.
    private final Map<StoredProgress, Long> deleted = new LinkedHashMap<>();

    ProgressTable(ProgressMemory memory, Clock clock) {
        this.memory = memory;
        this.clock = clock;
    }

    @Nullable
    StoredProgress find(ProgressKey key) {
        Map<ProgressKey, StoredProgress> ofOwner = byOwner.get(key.owner());
        return ofOwner == null ? null : ofOwner.get(key);
    }

    Collection<StoredProgress> of(ProgressOwner owner) {
        return byOwner.getOrDefault(owner, Map.of()).values();
    }

    List<StoredProgress> all() {
        return byOwner.values().stream().flatMap(keys -> keys.values().stream()).toList();
    }

    boolean hasDeletedKeys() {
        return !deleted.isEmpty();
    }

    List<StoredProgress> deletedFor(long millis) {
        long nowMillis = clock.monotonicMillis();
        return deleted.entrySet().stream()
                .takeWhile(entry -> nowMillis - entry.getValue() >= millis)
                .map(Map.Entry::getKey)
                .toList();
    }

    void add(StoredProgress stored) {
        byOwner.computeIfAbsent(stored.key().owner(), owner -> new LinkedHashMap<>(2))
                .put(stored.key(), stored);
        memory.add(stored.heapBytes());
        noteIfDeleted(stored);
    }

    List<ProgressRecord> apply(StoredProgress stored, ProgressFence next, ProgressEdit edit) {
        long before = stored.heapBytes();
        List<ProgressRecord> records = stored.apply(next, edit);
        memory.add(stored.heapBytes() - before);
        noteIfDeleted(stored);
        return records;
    }

    /** Leaves nothing of the key, not even its fence. */
    List<ProgressRecord> remove(StoredProgress stored) {
        byOwner.computeIfPresent(stored.key().owner(), (owner, keys) -> {
            keys.remove(stored.key());
            return keys.isEmpty() ? null : keys;
        });
        deleted.remove(stored);
        memory.add(-stored.heapBytes());
        List<ProgressRecord> tombstones = new ArrayList<>();
        tombstones.add(new ProgressRecord.Head(stored.key(), null));
        for (int slot = 0; slot < stored.slots().count(); slot++) {
            tombstones.add(new ProgressRecord.Slot(stored.slots().id(), slot, null));
        }
        return tombstones;
    }

    /** Gives the memory back. */
    void close() {
        all().forEach(stored -> memory.add(-stored.heapBytes()));
    }

    private void noteIfDeleted(StoredProgress stored) {
        deleted.remove(stored);
        if (stored.isDeleted()) {
            deleted.put(stored, clock.monotonicMillis());
        }
    }
}
