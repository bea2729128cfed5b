package io.rookery.tiering.read;

import static java.util.Objects.requireNonNull;

import io.rookery.runtime.Clock;
import io.rookery.tiering.layout.RemoteIndex;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checked blocks of segments' objects. They lie off the heap, where a fast consumer does not make the collector copy
 * them again and again. Its owner guards it.
 */
final class BlockCache {
    /** How long a block that was read ahead waits for its consumer, before it makes room like any other. */
    static final long RESERVED_MILLIS = 3000;

    /** One block of one object. */
    record Id(String key, int block) {}

    private record Reserved(ByteBuffer bytes, long sinceMillis) {}

    private final int capacity;
    private final Clock clock;
    // The least recently read comes first, and the oldest reservation.
    private final Map<Id, ByteBuffer> read = new LinkedHashMap<>();
    private final Map<Id, Reserved> reserved = new LinkedHashMap<>();

    BlockCache(long bytes, Clock clock) {
        this.capacity = (int) Math.max(1, bytes / RemoteIndex.BLOCK_BYTES);
        this.clock = clock;
    }

    int size() {
        return read.size() + reserved.size();
    }

    boolean contains(Id id) {
        return read.containsKey(id) || reserved.containsKey(id);
    }

    /** How many more blocks may be read ahead. A quarter of the cache stays for those that have been asked for. */
    int roomAhead() {
        long dueMillis = clock.monotonicMillis() - RESERVED_MILLIS;
        for (var oldest = reserved.entrySet().iterator(); oldest.hasNext(); ) {
            Map.Entry<Id, Reserved> entry = oldest.next();
            if (entry.getValue().sinceMillis() > dueMillis) {
                break;
            }
            read.put(entry.getKey(), entry.getValue().bytes());
            oldest.remove();
        }
        return capacity * 3 / 4 - reserved.size();
    }

    /** The bytes are good only until the next {@link #put}. */
    @Nullable
    ByteBuffer take(Id id) {
        Reserved ahead = reserved.remove(id);
        ByteBuffer bytes = ahead != null ? ahead.bytes() : read.remove(id);
        if (bytes != null) {
            read.put(id, bytes);
        }
        return bytes;
    }

    /** Copies a block that it does not contain. */
    void put(Id id, ByteBuffer bytes, boolean isAhead) {
        ByteBuffer slot;
        if (size() < capacity) {
            slot = ByteBuffer.allocateDirect(RemoteIndex.BLOCK_BYTES);
        } else if (read.isEmpty()) {
            return;
        } else {
            slot = requireNonNull(read.remove(read.keySet().iterator().next()));
        }
        slot.clear().put(bytes.duplicate()).flip();
        if (isAhead) {
            reserved.put(id, new Reserved(slot, clock.monotonicMillis()));
        } else {
            read.put(id, slot);
        }
    }
}
