package io.rookery.coordinator.progress;

import io.rookery.api.progress.ProgressStore;
import io.rookery.coordinator.progress.ProgressRecord.Entry;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * One key's entries, in slots that are numbered from 0 without a gap. A record names its slot, and not its entry. Ids
 * that come and go, as offsets do, would otherwise each leave a tombstone for every later load to read. And as the
 * key's head counts the slots, a replica that has missed a tombstone brings no entry back.
 */
final class ProgressSlots {
    /** How many entries there are, and their size as {@link ProgressStore#MAX_KEY_BYTES} counts it. */
    record Size(int entries, long bytes) {}

    private final Uuid id;
    private final List<Entry> slots = new ArrayList<>(1);
    private final Map<Long, Integer> slotOf = new HashMap<>(2);
    private long bytes;

    ProgressSlots(Uuid id) {
        this.id = id;
    }

    static long sizeOf(Bytes value) {
        return (long) ProgressStore.ENTRY_OVERHEAD_BYTES + value.size();
    }

    Uuid id() {
        return id;
    }

    int count() {
        return slots.size();
    }

    Size size() {
        return new Size(slots.size(), bytes);
    }

    /** In no order. */
    List<Entry> entries() {
        return slots;
    }

    Set<Long> ids() {
        return slotOf.keySet();
    }

    Size sizeAfter(ProgressEdit edit) {
        int entries = slots.size() + edit.puts().size();
        long after = bytes;
        for (Bytes value : edit.puts().values()) {
            after += sizeOf(value);
        }
        for (Set<Long> outdated : List.of(edit.puts().keySet(), edit.deletes())) {
            for (Long entryId : outdated) {
                Integer slot = slotOf.get(entryId);
                if (slot != null) {
                    entries--;
                    after -= sizeOf(slots.get(slot).value());
                }
            }
        }
        return new Size(entries, after);
    }

    /** Returns the records of the slots that have changed. */
    List<ProgressRecord> apply(ProgressEdit edit) {
        int countBefore = slots.size();
        NavigableSet<Integer> changed = new TreeSet<>();
        // The puts come first, so that it is a new entry which moves into the slot of a deleted one.
        edit.puts().forEach((entryId, value) -> changed.add(put(new Entry(entryId, value))));
        for (Long entryId : edit.deletes()) {
            Integer slot = slotOf.remove(entryId);
            if (slot != null) {
                vacate(slot);
                changed.add(slot);
            }
        }
        List<ProgressRecord> records = new ArrayList<>(changed.size() + 1);
        changed.headSet(slots.size()).forEach(slot -> records.add(recordOf(slot)));
        for (int slot = slots.size(); slot < countBefore; slot++) {
            records.add(new ProgressRecord.Slot(id, slot, null));
        }
        return records;
    }

    ProgressRecord recordOf(int slot) {
        return new ProgressRecord.Slot(id, slot, slots.get(slot));
    }

    /** Returns its slot. */
    int put(Entry entry) {
        bytes += sizeOf(entry.value());
        Integer slot = slotOf.putIfAbsent(entry.id(), slots.size());
        if (slot == null) {
            slots.add(entry);
            return slots.size() - 1;
        }
        bytes -= sizeOf(slots.set(slot, entry).value());
        return slot;
    }

    private void vacate(int slot) {
        bytes -= sizeOf(slots.get(slot).value());
        Entry last = slots.remove(slots.size() - 1);
        if (slot < slots.size()) {
            slots.set(slot, last);
            slotOf.put(last.id(), slot);
        }
    }
}
