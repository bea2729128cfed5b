package io.rookery.coordinator.progress;

import io.rookery.api.progress.ProgressKey;
import java.util.List;

/** One key, as the log will have it once everything that has been given to the writer is appended. */
final class StoredProgress {
    private static final int KEY_HEAP_BYTES = 640;
    // Besides the overhead that an entry's size includes.
    private static final int ENTRY_HEAP_BYTES = 80;

    private final ProgressKey key;
    private final ProgressSlots slots;
    private ProgressFence fence;

    StoredProgress(ProgressKey key, ProgressSlots slots, ProgressFence fence) {
        this.key = key;
        this.slots = slots;
        this.fence = fence;
    }

    ProgressKey key() {
        return key;
    }

    ProgressSlots slots() {
        return slots;
    }

    ProgressFence fence() {
        return fence;
    }

    /** Whether all that is left of it is the fence against late calls. */
    boolean isDeleted() {
        return slots.count() == 0 && !fence.isLeased();
    }

    long heapBytes() {
        return heapBytesAt(slots.size());
    }

    long heapBytesAt(ProgressSlots.Size size) {
        return KEY_HEAP_BYTES
                + (long) Character.BYTES * key.owner().name().length()
                + (long) ENTRY_HEAP_BYTES * size.entries()
                + size.bytes();
    }

    /** Returns the records, which must share a batch. */
    List<ProgressRecord> apply(ProgressFence next, ProgressEdit edit) {
        fence = next;
        List<ProgressRecord> records = slots.apply(edit);
        records.add(head());
        return records;
    }

    ProgressRecord head() {
        return new ProgressRecord.Head(key, new ProgressRecord.HeadValue(slots.id(), slots.count(), fence));
    }
}
