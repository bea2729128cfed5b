package io.rookery.coordinator.store;

import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.protocol.records.Marker;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;

/** The offsets in one partition's log whose transactions have no marker yet. It must be told of all in log order. */
public final class UndecidedOffsets {
    private final Map<Long, Set<RecordKey.Offset>> byProducer = new HashMap<>();
    // By group and key, and then by producer id in log order.
    private final Map<String, Map<RecordKey.Offset, Map<Long, CommittedOffset>>> byGroup = new LinkedHashMap<>();

    public void add(long producerId, RecordKey.Offset key, CommittedOffset offset) {
        byProducer.computeIfAbsent(producerId, id -> new LinkedHashSet<>()).add(key);
        Map<Long, CommittedOffset> rivals = byGroup.computeIfAbsent(key.groupId(), id -> new LinkedHashMap<>())
                .computeIfAbsent(key, same -> new LinkedHashMap<>());
        rivals.remove(producerId);
        rivals.put(producerId, offset);
    }

    /** A plain commit or a tombstone follows in the log. The later position wins, as it will after compaction. */
    public void supersede(RecordKey.Offset key) {
        if (!byGroup.isEmpty()) {
            byGroup.computeIfPresent(key.groupId(), (id, keys) -> {
                keys.remove(key);
                return keys.isEmpty() ? null : keys;
            });
        }
    }

    /** Hands over the offsets that count from now on, which are none if the transaction aborts. */
    public void end(Marker marker, BiConsumer<RecordKey.Offset, CommittedOffset> apply) {
        long producerId = marker.producerId();
        for (RecordKey.Offset key :
                Objects.requireNonNullElse(byProducer.remove(producerId), Set.<RecordKey.Offset>of())) {
            Map<Long, CommittedOffset> rivals = of(key.groupId()).get(key);
            CommittedOffset offset = rivals == null ? null : rivals.get(producerId);
            if (rivals == null || offset == null) {
                continue;
            }
            if (marker.commits()) {
                rivals.keySet().stream()
                        .takeWhile(earlier -> earlier != producerId)
                        .toList()
                        .forEach(rivals::remove);
                apply.accept(key, offset);
            }
            rivals.remove(producerId);
            if (rivals.isEmpty()) {
                supersede(key);
            }
        }
    }

    public Set<String> groupIds() {
        return byGroup.keySet();
    }

    /** Each key's offsets by producer id. The caller must not change them. */
    public Map<RecordKey.Offset, Map<Long, CommittedOffset>> of(String groupId) {
        return byGroup.getOrDefault(groupId, Map.of());
    }
}
