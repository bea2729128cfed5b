package io.rookery.coordinator.store;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Folds a partition's batches, in log order, into the groups that they describe. */
final class Replay {
    private static final int MARKER_TYPE_AT = 2;
    private static final int COMMIT_MARKER = 1;

    private record Undecided(long logOffset, @Nullable RecordValue value) {}

    private final Map<String, LoadedGroup> groups = new LinkedHashMap<>();
    private final Map<String, String> topicNames = new HashMap<>();
    // By producer id: the offsets of transactions whose marker has not come yet.
    private final Map<Long, Map<RecordKey.Offset, Undecided>> transactions = new HashMap<>();

    Map<String, LoadedGroup> groups() {
        return groups;
    }

    void add(RecordBatch batch) {
        if (batch.magic() != RecordBatch.MAGIC) {
            throw new MalformedMessageException("a batch has record format " + batch.magic() + ", not 2");
        }
        if (!batch.hasValidChecksum()) {
            throw new MalformedMessageException("a batch fails its checksum");
        }
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                ByteBuf key = records.key();
                if (key == null) {
                    throw new MalformedMessageException("a record has no key");
                }
                if (batch.isControl()) {
                    endTransaction(batch.producerId(), key.getShort(key.readerIndex() + MARKER_TYPE_AT));
                } else {
                    RecordKey.read(key).ifPresent(known -> add(batch, known, records));
                }
            }
        }
    }

    private void add(RecordBatch batch, RecordKey key, RecordCursor record) {
        ByteBuf bytes = record.value();
        RecordValue value = bytes == null ? null : key.readValue(bytes);
        if (batch.isTransactional() && key instanceof RecordKey.Offset offset) {
            transactions
                    .computeIfAbsent(batch.producerId(), producer -> new LinkedHashMap<>())
                    .put(offset, new Undecided(record.offset(), value));
        } else {
            apply(key, value, record.offset());
        }
    }

    private void endTransaction(long producerId, int markerType) {
        Map<RecordKey.Offset, Undecided> offsets = transactions.remove(producerId);
        if (offsets != null && markerType == COMMIT_MARKER) {
            offsets.forEach((key, offset) -> apply(key, offset.value(), offset.logOffset()));
        }
    }

    private void apply(RecordKey key, @Nullable RecordValue value, long logOffset) {
        LoadedGroup group = groups.computeIfAbsent(key.groupId(), id -> new LoadedGroup());
        if (key instanceof RecordKey.Offset offset) {
            if (value instanceof CommittedOffset committed) {
                String topic = topicNames.computeIfAbsent(offset.topic(), name -> name);
                group.offsets().put(topic, offset.partition(), committed);
            } else {
                group.offsets().remove(offset.topic(), offset.partition());
            }
            // The later position in the log wins, as it will after compaction, whichever transaction ends last.
            for (Map<RecordKey.Offset, Undecided> open : transactions.values()) {
                open.computeIfPresent(offset, (same, other) -> other.logOffset() < logOffset ? null : other);
            }
        } else {
            group.replayMembership(key, value);
        }
        if (group.isEmpty()) {
            groups.remove(key.groupId());
        }
    }
}
