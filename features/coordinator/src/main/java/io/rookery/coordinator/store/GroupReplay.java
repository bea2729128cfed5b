package io.rookery.coordinator.store;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.GroupTypes;
import io.rookery.coordinator.shard.Replayer;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Folds a partition of the offsets topic into the groups that it describes. */
public final class GroupReplay implements Replayer<GroupReplay.Contents> {
    /** The groups by id, the offsets of open transactions, and the moves of the log's last minute. */
    public record Contents(Map<String, LoadedGroup> groups, UndecidedOffsets undecided, List<ReplayedMove> lastMoves) {}

    private static final int MAX_MOVES = 10_000;
    private static final long LAST_MILLIS = 60_000;

    private final GroupTypes types;
    private final Map<String, LoadedGroup> groups = new LinkedHashMap<>();
    private final Map<String, String> topicNames = new HashMap<>();
    private final UndecidedOffsets undecided = new UndecidedOffsets();
    private final Deque<ReplayedMove> moves = new ArrayDeque<>();
    private long lastCommitMillis;

    public GroupReplay(GroupTypes types) {
        this.types = types;
    }

    @Override
    public void add(RecordBatch batch, ByteBuf key, @Nullable ByteBuf value) {
        types.readKey(key).ifPresent(known -> add(batch, known, value == null ? null : known.readValue(value)));
    }

    @Override
    public void add(Marker marker) {
        undecided.end(marker, this::apply);
    }

    @Override
    public Contents result() {
        return new Contents(
                groups,
                undecided,
                moves.stream()
                        .filter(move -> move.to().commitMillis() >= lastCommitMillis - LAST_MILLIS)
                        .toList());
    }

    private void add(RecordBatch batch, RecordKey key, @Nullable RecordValue value) {
        if (key instanceof RecordKey.Offset offset) {
            if (batch.isTransactional() && value instanceof CommittedOffset committed) {
                undecided.add(batch.producerId(), offset, committed);
                return;
            }
            undecided.supersede(offset);
        }
        apply(key, value);
    }

    private void apply(RecordKey key, @Nullable RecordValue value) {
        LoadedGroup group = groups.computeIfAbsent(key.groupId(), id -> new LoadedGroup());
        if (key instanceof RecordKey.Offset offset) {
            if (value instanceof CommittedOffset committed) {
                String topic = topicNames.computeIfAbsent(offset.topic(), name -> name);
                noteMove(offset, group.offsets().offsetOf(topic, offset.partition()), committed);
                group.offsets().put(topic, offset.partition(), committed);
            } else {
                group.offsets().remove(offset.topic(), offset.partition());
            }
        } else {
            group.replayMembership(key, value);
        }
        if (group.isEmpty()) {
            groups.remove(key.groupId());
        }
    }

    private void noteMove(RecordKey.Offset key, long from, CommittedOffset to) {
        lastCommitMillis = to.commitMillis();
        if (from < 0 || to.offset() < from) {
            if (moves.size() == MAX_MOVES) {
                moves.removeFirst();
            }
            moves.add(new ReplayedMove(key, from, to));
        }
    }
}
