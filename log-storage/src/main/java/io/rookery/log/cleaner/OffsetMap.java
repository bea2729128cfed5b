package io.rookery.log.cleaner;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * The latest offset of each key, in 16 bytes a key off the heap: 96 bits of its SHA-256, and the offset less a base.
 * It is split into tables that grow one at a time, so it takes memory only as keys come, and little extra to grow.
 */
final class OffsetMap implements AutoCloseable {
    private static final int TABLES = 32;
    private static final int SLOT_BYTES = 16;
    private static final int TAIL_AT = 8;
    private static final int VALUE_AT = 12;
    private static final int FIRST_SLOTS = 16;
    private static final double GROW_AT = 0.6;

    private final long baseOffset;
    private final int maxSlots;
    private final int maxKeys;
    private final ByteBuf[] tables = new ByteBuf[TABLES];
    private final int[] counts = new int[TABLES];
    private final MessageDigest digest;
    private final ByteBuffer hash;

    /** The offsets must not be below the base. */
    OffsetMap(long baseOffset, long maxBytes, double loadFactor) {
        this.baseOffset = baseOffset;
        maxSlots = (int) Math.max(2, Math.min(maxBytes / TABLES, Integer.MAX_VALUE) / SLOT_BYTES);
        // A search ends at a free slot, so there must always be one.
        maxKeys = (int) Math.max(1, Math.min(maxSlots * loadFactor, maxSlots - 1));
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
        hash = ByteBuffer.allocate(digest.getDigestLength());
        Arrays.setAll(tables, index -> allocate(Math.min(FIRST_SLOTS, maxSlots)));
    }

    /** False, and no change, if the map has no room for this key or offset. */
    boolean put(ByteBuf key, long offset) {
        if (offset - baseOffset >= Integer.MAX_VALUE) {
            return false;
        }
        int index = hashIntoTable(key);
        if (counts[index] >= GROW_AT * slots(tables[index]) && slots(tables[index]) < maxSlots) {
            grow(index);
        }
        ByteBuf table = tables[index];
        int at = find(table, hash.getLong(0), hash.getInt(TAIL_AT));
        if (table.getInt(at + VALUE_AT) == 0) {
            if (counts[index] >= maxKeys) {
                return false;
            }
            counts[index]++;
            table.setLong(at, hash.getLong(0)).setInt(at + TAIL_AT, hash.getInt(TAIL_AT));
        }
        // A value of 0 marks a free slot.
        table.setInt(at + VALUE_AT, (int) (offset - baseOffset) + 1);
        return true;
    }

    /** Whether the map has this key at a later offset. */
    boolean hasLater(ByteBuf key, long offset) {
        ByteBuf table = tables[hashIntoTable(key)];
        int value = table.getInt(find(table, hash.getLong(0), hash.getInt(TAIL_AT)) + VALUE_AT);
        return value != 0 && baseOffset + value - 1 > offset;
    }

    @Override
    public void close() {
        Arrays.stream(tables).forEach(ByteBuf::release);
    }

    private int hashIntoTable(ByteBuf key) {
        try {
            digest.update(key.nioBuffer());
            digest.digest(hash.array(), 0, hash.capacity());
        } catch (DigestException tooShort) {
            throw new IllegalStateException(tooShort);
        }
        return hash.get(VALUE_AT) & (TABLES - 1);
    }

    /** Where the slot of this hash is, or the free one that it would take. */
    private static int find(ByteBuf table, long head, int tail) {
        int end = table.capacity();
        int at = (int) (((head >>> Integer.SIZE) * slots(table)) >>> Integer.SIZE) * SLOT_BYTES;
        while (table.getInt(at + VALUE_AT) != 0 && (table.getLong(at) != head || table.getInt(at + TAIL_AT) != tail)) {
            at = at + SLOT_BYTES == end ? 0 : at + SLOT_BYTES;
        }
        return at;
    }

    private void grow(int index) {
        ByteBuf old = tables[index];
        ByteBuf larger = allocate(Math.min(2 * slots(old), maxSlots));
        for (int from = 0; from < old.capacity(); from += SLOT_BYTES) {
            if (old.getInt(from + VALUE_AT) != 0) {
                int to = find(larger, old.getLong(from), old.getInt(from + TAIL_AT));
                larger.setLong(to, old.getLong(from)).setLong(to + TAIL_AT, old.getLong(from + TAIL_AT));
            }
        }
        tables[index] = larger;
        old.release();
    }

    private static int slots(ByteBuf table) {
        return table.capacity() / SLOT_BYTES;
    }

    private static ByteBuf allocate(int slots) {
        int bytes = slots * SLOT_BYTES;
        return Unpooled.directBuffer(bytes, bytes).setZero(0, bytes);
    }
}
