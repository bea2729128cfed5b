package io.rookery.queues.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.progress.ProgressStore;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Copies of the records whose dead letters wait, so that they outlast the log's retention. Each is an entry of the
 * group's stored state, and leaves it in the write that finishes its record.
 */
public final class ParkedLetters {
    /** The rest of the key is for ranges. */
    public static final int MAX_BYTES = ProgressStore.MAX_KEY_BYTES / 2;

    private static final long KEY_OF_OFFSET_ZERO = -3;
    private static final int VERSION = 0;

    private final NavigableMap<Long, Bytes> byOffset;
    private final Set<Long> changed = new TreeSet<>();
    private long bytes;

    ParkedLetters(Map<Long, Bytes> stored) {
        byOffset = new ConcurrentSkipListMap<>(stored);
        stored.values().forEach(entry -> bytes += weightOf(entry));
    }

    /** For a batch of one record. */
    public static Bytes entryOf(ByteBuf batch) {
        return Bytes.wrap(
                ByteBufUtil.getBytes(Unpooled.buffer().writeByte(VERSION).writeBytes(batch)));
    }

    public static long weightOf(Bytes entry) {
        return (long) entry.asBuffer().readableBytes() + ProgressStore.ENTRY_OVERHEAD_BYTES;
    }

    /** By offset. */
    static Map<Long, Bytes> among(Map<Long, Bytes> entries) {
        Map<Long, Bytes> parked = new TreeMap<>();
        entries.forEach((key, entry) -> {
            if (key <= KEY_OF_OFFSET_ZERO) {
                parked.put(KEY_OF_OFFSET_ZERO - key, entry);
            }
        });
        return parked;
    }

    static long keyOf(long offset) {
        return KEY_OF_OFFSET_ZERO - offset;
    }

    /** Any thread may ask. */
    public Optional<RecordBatch> find(long offset) {
        return Optional.ofNullable(byOffset.get(offset))
                .map(entry -> RecordBatch.allIn(Unpooled.copiedBuffer(StoredShareState.open(entry)))
                        .iterator()
                        .next());
    }

    public boolean has(long offset) {
        return byOffset.containsKey(offset);
    }

    public long bytes() {
        return bytes;
    }

    /** The offset's dead letter must be owed, and not parked yet. */
    public void add(long offset, Bytes entry) {
        byOffset.put(offset, entry);
        bytes += weightOf(entry);
        changed.add(offset);
    }

    void remove(long first, long last) {
        Map<Long, Bytes> leaving = byOffset.subMap(first, true, last, true);
        leaving.forEach((offset, entry) -> {
            bytes -= weightOf(entry);
            changed.add(offset);
        });
        leaving.clear();
    }

    boolean hasChanges() {
        return !changed.isEmpty();
    }

    StateChanges addChangesTo(StateChanges others) {
        if (changed.isEmpty()) {
            return others;
        }
        Map<Long, Bytes> puts = new TreeMap<>(others.puts());
        List<Long> deletes = new ArrayList<>(others.deletes());
        for (long offset : changed) {
            Bytes entry = byOffset.get(offset);
            if (entry == null) {
                deletes.add(keyOf(offset));
            } else {
                puts.put(keyOf(offset), entry);
            }
        }
        changed.clear();
        return new StateChanges(puts, deletes);
    }
}
