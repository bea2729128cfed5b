package io.rookery.coordinator.progress;

import io.netty.buffer.ByteBuf;
import io.rookery.api.progress.ProgressKey;
import io.rookery.coordinator.progress.ProgressRecord.Entry;
import io.rookery.coordinator.progress.ProgressRecord.Head;
import io.rookery.coordinator.progress.ProgressRecord.HeadValue;
import io.rookery.coordinator.progress.ProgressRecord.Slot;
import io.rookery.coordinator.shard.Replayer;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Folds a partition of the progress topic into its keys. Only the last record of each head and slot matters. */
final class ProgressReplay implements Replayer<ProgressReplay.Contents> {
    /**
     * What a partition holds.
     *
     * @param incomplete those of the keys that lack slots, as after damage was skipped. Their slots have new numbers
     * @param tombstones for the slots that no key counts, which a replica keeps if it was away while they were deleted
     */
    record Contents(List<StoredProgress> keys, List<StoredProgress> incomplete, List<ProgressRecord> tombstones) {}

    private final Map<ProgressKey, HeadValue> heads = new LinkedHashMap<>();
    private final Map<Uuid, Map<Integer, Entry>> slotsById = new LinkedHashMap<>();

    @Override
    public void add(RecordBatch batch, ByteBuf key, @Nullable ByteBuf value) {
        ProgressRecord.read(key, value).ifPresent(this::add);
    }

    @Override
    public void add(Marker marker) {
        // No transaction writes here.
    }

    @Override
    public Contents result() {
        var contents = new Contents(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        heads.forEach((key, head) -> assemble(key, head, contents));
        slotsById.forEach((id, unclaimed) ->
                unclaimed.keySet().forEach(index -> contents.tombstones().add(new Slot(id, index, null))));
        return contents;
    }

    private void add(ProgressRecord record) {
        if (record instanceof Head head) {
            heads.compute(head.key(), (key, earlier) -> head.value());
        } else if (record instanceof Slot slot) {
            slotsById
                    .computeIfAbsent(slot.slotsId(), id -> new HashMap<>())
                    .compute(slot.index(), (index, earlier) -> slot.entry());
        }
    }

    private void assemble(ProgressKey key, HeadValue head, Contents contents) {
        NavigableMap<Integer, Entry> found =
                new TreeMap<>(Objects.requireNonNullElse(slotsById.remove(head.slotsId()), Map.<Integer, Entry>of()));
        var slots = new ProgressSlots(head.slotsId());
        found.headMap(head.count()).values().forEach(slots::put);
        boolean whole = slots.count() == head.count();
        // The holder of an incomplete key must open it again, to see what is left.
        var stored = new StoredProgress(
                key, slots, whole ? head.fence() : head.fence().revoked(0));
        contents.keys().add(stored);
        if (!whole) {
            contents.incomplete().add(stored);
        }
        found.tailMap(slots.count())
                .keySet()
                .forEach(index -> contents.tombstones().add(new Slot(slots.id(), index, null)));
    }
}
