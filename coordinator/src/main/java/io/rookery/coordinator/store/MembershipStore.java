package io.rookery.coordinator.store;

import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one group's membership in the log. The group hands over all of its records, and only those that differ from
 * the log's are written. Everything runs in the partition's mailbox.
 */
public final class MembershipStore {
    private final LogWriter writer;
    private Map<RecordKey, RecordValue> durable;
    // A write that failed may be in the log all the same, so its keys are written again whatever they hold.
    private Set<RecordKey> doubtful;
    private @Nullable Save inFlight;
    private @Nullable Save next;

    private record Save(Map<RecordKey, RecordValue> records, List<Consumer<ErrorCode>> waiters) {}

    public MembershipStore(LogWriter writer, Map<RecordKey, RecordValue> durable) {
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
        next = new Save(records, next == null ? new ArrayList<>() : next.waiters());
        next.waiters().add(then);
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
            List<GroupRecord> changes = changesTo(save.records());
            writer.write(changes, outcome -> settle(save, changes, outcome));
        }
    }

    private List<GroupRecord> changesTo(Map<RecordKey, RecordValue> records) {
        Set<RecordKey> stale = new LinkedHashSet<>(doubtful);
        stale.addAll(durable.keySet());
        List<GroupRecord> changes = new ArrayList<>();
        for (RecordKey key : stale) {
            if (!records.containsKey(key)) {
                changes.add(GroupRecord.tombstone(key));
            }
        }
        records.forEach((key, value) -> {
            if (doubtful.contains(key) || !Objects.equals(value, durable.get(key))) {
                changes.add(new GroupRecord(key, value));
            }
        });
        return changes;
    }

    private void settle(Save save, List<GroupRecord> changes, ErrorCode outcome) {
        inFlight = null;
        if (outcome == ErrorCode.NONE) {
            durable = save.records();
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
