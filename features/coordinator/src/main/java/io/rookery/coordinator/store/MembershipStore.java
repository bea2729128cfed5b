package io.rookery.coordinator.store;

import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.shard.CoordinatorWriter;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one group's membership in the log. The group hands over all of its records or those that it has touched, and
 * only those that differ from the log's are written. Everything runs in the partition's mailbox.
 */
public final class MembershipStore {
    private final CoordinatorWriter writer;
    private Map<RecordKey, RecordValue> durable;
    // A write that failed may be in the log all the same, so its keys are written again whatever they hold.
    private Set<RecordKey> doubtful;
    private @Nullable Save inFlight;
    private @Nullable Save next;

    /** A whole save also deletes every key that it lacks. */
    private record Save(boolean whole, Map<RecordKey, GroupRecord> records, List<Consumer<ErrorCode>> waiters) {}

    /** Takes over the map, and changes it unless it is empty. */
    public MembershipStore(CoordinatorWriter writer, Map<RecordKey, RecordValue> durable) {
        this.writer = writer;
        this.durable = durable;
        this.doubtful = Set.of();
    }

    /** What the log is known to hold. */
    public Map<RecordKey, RecordValue> durable() {
        return durable;
    }

    /** A save that is overtaken by a later one shares its outcome, and a failure also fails all that are waiting. */
    public void save(Map<RecordKey, RecordValue> records, Consumer<ErrorCode> then) {
        next = new Save(true, new LinkedHashMap<>(), next == null ? new ArrayList<>() : next.waiters());
        amend(
                records.entrySet().stream()
                        .map(entry -> new GroupRecord(entry.getKey(), entry.getValue()))
                        .toList(),
                then);
    }

    /** As {@link #save}, but the other records stay, and cost nothing however many they are. */
    public void amend(List<GroupRecord> records, Consumer<ErrorCode> then) {
        Save save = next != null ? next : new Save(false, new LinkedHashMap<>(), new ArrayList<>());
        records.forEach(record -> save.records().put(record.key(), record));
        save.waiters().add(then);
        next = save;
        writeNext();
    }

    /** Gives the outcome of the latest save, or NONE at once if all are over. */
    public void whenSaved(Consumer<ErrorCode> then) {
        Save latest = next != null ? next : inFlight;
        if (latest == null) {
            then.accept(ErrorCode.NONE);
        } else {
            latest.waiters().add(then);
        }
    }

    private void writeNext() {
        Save save = next;
        if (inFlight == null && save != null) {
            inFlight = save;
            next = null;
            List<GroupRecord> changes = changesOf(save);
            writer.write(changes, outcome -> settle(save, changes, outcome));
        }
    }

    private List<GroupRecord> changesOf(Save save) {
        Set<RecordKey> stale = new LinkedHashSet<>(doubtful);
        if (save.whole()) {
            stale.addAll(durable.keySet());
        }
        List<GroupRecord> changes = new ArrayList<>();
        for (RecordKey key : stale) {
            if (!save.records().containsKey(key)) {
                changes.add(new GroupRecord(key, save.whole() ? null : durable.get(key)));
            }
        }
        for (GroupRecord record : save.records().values()) {
            if (doubtful.contains(record.key()) || !Objects.equals(record.value(), durable.get(record.key()))) {
                changes.add(record);
            }
        }
        return changes;
    }

    private void apply(Save save) {
        if (save.whole() || durable.isEmpty()) {
            durable = new LinkedHashMap<>(2);
        }
        save.records().values().forEach(record -> durable.compute(record.key(), (key, old) -> record.value()));
    }

    private void settle(Save save, List<GroupRecord> changes, ErrorCode outcome) {
        inFlight = null;
        if (outcome == ErrorCode.NONE) {
            apply(save);
            doubtful = Set.of();
        } else {
            if (outcome != ErrorCode.MESSAGE_TOO_LARGE) {
                doubtful = changes.stream().map(GroupRecord::key).collect(Collectors.toCollection(LinkedHashSet::new));
            }
            if (next != null) {
                save.waiters().addAll(next.waiters());
                next = null;
            }
        }
        save.waiters().forEach(waiter -> waiter.accept(outcome));
        writeNext();
    }
}
