package io.rookery.log.segment;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Ascending entries of a key and a value. New ones wait in memory, so that an append costs no second write. Searches
 * may run beside one thread that adds and one that writes out.
 */
final class IndexFile {
    /** The slot is the entry's number in the index. */
    record Entry(int slot, long key, int value) {
        static final Entry NONE = new Entry(-1, -1, 0);

        boolean isPresent() {
            return slot >= 0;
        }
    }

    private static final int FIRST_CAPACITY = 8;
    private static final int ENTRIES_PER_READ = 256;

    private final CachedFile file;
    private final int entryBytes;

    @GuardedBy("this")
    private int written;

    @GuardedBy("this")
    private long lastKey = Entry.NONE.key();
    /** Bytes before its position never change, so a search can keep a view of them. */
    @GuardedBy("this")
    private @Nullable ByteBuffer pending;

    private volatile int count;

    IndexFile(CachedFile file, int keyBytes) {
        this.file = file;
        this.entryBytes = keyBytes + Integer.BYTES;
    }

    CachedFile file() {
        return file;
    }

    /** False if the file is missing or ends inside an entry. */
    synchronized boolean adopt() throws IOException {
        int size = file.adopt();
        written = size / entryBytes;
        count = written;
        return file.exists() && size % entryBytes == 0;
    }

    int sizeInBytes() {
        return count * entryBytes;
    }

    int count() {
        return count;
    }

    /** Some entries from a slot on: none from the limit on. */
    List<Entry> entries(int slot, int limit) throws IOException {
        ByteBuffer block;
        int firstSlot;
        synchronized (this) {
            block = pendingView();
            firstSlot = written;
        }
        if (slot < firstSlot) {
            block = read(slot, Math.min(ENTRIES_PER_READ, firstSlot - slot));
            firstSlot = slot;
        }
        List<Entry> entries = new ArrayList<>();
        for (int next = slot; next < Math.min(limit, firstSlot + block.limit() / entryBytes); next++) {
            entries.add(entry(block, firstSlot, next - firstSlot));
        }
        return entries;
    }

    boolean hasRoom(int entries, int maxBytes) {
        return (count + entries) * (long) entryBytes <= maxBytes;
    }

    synchronized int pendingCount() {
        return count - written;
    }

    /** Does nothing unless the key is the largest so far. */
    synchronized void add(long key, int value) {
        if (key <= lastKey) {
            return;
        }
        ByteBuffer buffer = pending == null ? ByteBuffer.allocate(FIRST_CAPACITY * entryBytes) : pending;
        if (!buffer.hasRemaining()) {
            buffer = ByteBuffer.allocate(2 * buffer.capacity()).put(buffer.array());
        }
        pending = (hasLongKeys() ? buffer.putLong(key) : buffer.putInt((int) key)).putInt(value);
        lastKey = key;
        count = written + buffer.position() / entryBytes;
    }

    void writeOut() throws IOException {
        ByteBuffer chunk;
        int slot;
        synchronized (this) {
            chunk = pendingView();
            slot = written;
        }
        if (!chunk.hasRemaining()) {
            return;
        }
        file.createIfMissing();
        file.write(chunk, (long) slot * entryBytes);
        synchronized (this) {
            written += chunk.limit() / entryBytes;
            keepPending(pendingView().position(chunk.limit()));
        }
    }

    /** Drops the entries after this one. */
    synchronized void cutAfter(Entry last) throws IOException {
        count = last.slot() + 1;
        lastKey = last.key();
        keepPending(pendingView().limit(Math.max(0, count - written) * entryBytes));
        written = Math.min(written, count);
        if (file.exists() && file.adopt() > written * entryBytes) {
            file.resize((long) written * entryBytes);
        }
    }

    /** The last entry that passes a test which holds up to some entry and for none after it. */
    Entry lastWhere(Predicate<Entry> test) throws IOException {
        ByteBuffer block;
        int high;
        synchronized (this) {
            block = pendingView();
            high = written;
        }
        if (high == 0 || (block.hasRemaining() && test.test(entry(block, high, 0)))) {
            return lastWhere(test, block, high);
        }
        int low = 0;
        while (high - low > ENTRIES_PER_READ) {
            int middle = (low + high) >>> 1;
            if (test.test(entry(read(middle, 1), middle, 0))) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return lastWhere(test, read(low, high - low), low);
    }

    private Entry lastWhere(Predicate<Entry> test, ByteBuffer block, int firstSlot) {
        Entry found = Entry.NONE;
        int low = 0;
        int high = block.limit() / entryBytes;
        while (low < high) {
            int middle = (low + high) >>> 1;
            Entry entry = entry(block, firstSlot, middle);
            if (test.test(entry)) {
                found = entry;
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return found;
    }

    private Entry entry(ByteBuffer block, int firstSlot, int index) {
        int at = index * entryBytes;
        long key = hasLongKeys() ? block.getLong(at) : block.getInt(at);
        return new Entry(firstSlot + index, key, block.getInt(at + entryBytes - Integer.BYTES));
    }

    private ByteBuffer read(int slot, int entries) throws IOException {
        ByteBuffer block = ByteBuffer.allocate(entries * entryBytes);
        file.read(block, (long) slot * entryBytes);
        return block;
    }

    @GuardedBy("this")
    private ByteBuffer pendingView() {
        return pending == null ? ByteBuffer.allocate(0) : pending.duplicate().flip();
    }

    @GuardedBy("this")
    private void keepPending(ByteBuffer rest) {
        pending = rest.hasRemaining() ? ByteBuffer.allocate(rest.remaining()).put(rest) : null;
    }

    private boolean hasLongKeys() {
        return entryBytes == Long.BYTES + Integer.BYTES;
    }
}
