package io.rookery.coordinator.store;

import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the log holds of one group. */
public final class LoadedGroup {
    private final OffsetTable offsets = new OffsetTable();
    // Many groups have only offsets, and those should not pay for a map.
    private @Nullable Map<RecordKey, RecordValue> membership;

    LoadedGroup() {}

    public OffsetTable offsets() {
        return offsets;
    }

    /** In the order in which the records were last written. */
    public Map<RecordKey, RecordValue> membership() {
        return membership == null ? Map.of() : membership;
    }

    boolean isEmpty() {
        return offsets.isEmpty() && membership().isEmpty();
    }

    void replayMembership(RecordKey key, @Nullable RecordValue value) {
        if (membership == null) {
            membership = new LinkedHashMap<>(2);
        }
        membership.remove(key);
        if (value != null) {
            membership.put(key, value);
        }
    }
}
