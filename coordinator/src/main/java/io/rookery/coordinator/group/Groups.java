package io.rookery.coordinator.group;

import io.rookery.coordinator.store.LoadedGroup;
import io.rookery.coordinator.store.OffsetTable;
import io.rookery.protocol.ErrorCode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The groups of one loaded partition, for one term. */
final class Groups {
    final Term term;
    private final Map<String, Group> byId = new LinkedHashMap<>();

    /** Empties the given map as it goes, so that no group is in memory twice. */
    Groups(Term term, Map<String, LoadedGroup> loaded) {
        this.term = term;
        for (var entries = loaded.entrySet().iterator(); entries.hasNext(); entries.remove()) {
            Map.Entry<String, LoadedGroup> entry = entries.next();
            LoadedGroup group = entry.getValue();
            byId.put(entry.getKey(), new Group(entry.getKey(), term, group.offsets(), group.membership()));
        }
    }

    Collection<Group> all() {
        return byId.values();
    }

    Optional<Group> find(String groupId) {
        return Optional.ofNullable(byId.get(groupId));
    }

    Group findOrCreate(String groupId) {
        return byId.computeIfAbsent(groupId, id -> new Group(id, term, new OffsetTable(), Map.of()));
    }

    void remove(Group group) {
        byId.remove(group.groupId());
        group.dissolve(ErrorCode.COORDINATOR_NOT_AVAILABLE);
    }
}
