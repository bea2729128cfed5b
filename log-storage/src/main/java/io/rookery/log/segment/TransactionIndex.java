package io.rookery.log.segment;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The aborts whose markers lie in one segment, in their order. New ones wait in memory, as in {@link IndexFile}.
 * Searches may run beside one thread that adds and one that writes out.
 */
public final class TransactionIndex {
    private static final short VERSION = 0;
    private static final int ENTRY_BYTES = 34;
    private static final int ENTRIES_PER_READ = 128;
    private static final long UNREAD = Long.MAX_VALUE;

    private final CachedFile file;

    @GuardedBy("this")
    private final List<AbortedTransaction> pending = new ArrayList<>();

    @GuardedBy("this")
    private int written;

    /** The markers of the written entries lie below it. */
    private volatile long writtenEnd;

    TransactionIndex(CachedFile file) {
        this.file = file;
    }

    /** Does nothing unless the marker is the latest so far, so a recovery may offer what is already here. */
    public synchronized void add(AbortedTransaction abort) {
        long end =
                pending.isEmpty() ? writtenEnd : pending.get(pending.size() - 1).markerOffset() + 1;
        if (abort.markerOffset() >= end) {
            pending.add(abort);
        }
    }

    /** Whether a search from this offset reads no file. */
    public boolean isInMemoryFrom(long offset) {
        return offset >= writtenEnd;
    }

    /**
     * Adds the aborts that overlap the offsets from one up to another.
     *
     * @return whether a later segment may have more
     */
    public boolean collect(long from, long to, List<AbortedTransaction> found) throws IOException {
        List<AbortedTransaction> unwritten;
        int count;
        synchronized (this) {
            unwritten = pendingFrom(from);
            count = isInMemoryFrom(from) ? 0 : written;
        }
        for (int slot = firstSlotFrom(from, count); slot < count; slot += ENTRIES_PER_READ) {
            if (!collect(read(slot, Math.min(ENTRIES_PER_READ, count - slot)), to, found)) {
                return false;
            }
        }
        return collect(unwritten, to, found);
    }

    /** Every entry as it is stored, right or wrong. Empty if the file has a place that cannot be read. */
    public Optional<List<AbortedTransaction>> all() throws IOException {
        List<AbortedTransaction> unwritten;
        int count;
        synchronized (this) {
            unwritten = List.copyOf(pending);
            count = written;
        }
        try {
            List<AbortedTransaction> stored = count == 0 ? List.of() : read(0, count);
            return Optional.of(
                    Stream.concat(stored.stream(), unwritten.stream()).toList());
        } catch (IOException failure) {
            BadSectors.requireLocal(file, failure);
            return Optional.empty();
        }
    }

    /**
     * Puts other entries in the place of {@link #all} that it has. The file keeps those before the first difference, and
     * the rest wait in memory. No search may rely on what it finds meanwhile, and nothing may be written out.
     */
    public synchronized void correct(List<AbortedTransaction> stored, List<AbortedTransaction> right)
            throws IOException {
        int kept = 0;
        while (kept < Math.min(written, right.size()) && stored.get(kept).equals(right.get(kept))) {
            kept++;
        }
        if (kept < written) {
            file.resize((long) kept * ENTRY_BYTES);
        }
        written = kept;
        writtenEnd = kept == 0 ? 0 : right.get(kept - 1).markerOffset() + 1;
        pending.clear();
        pending.addAll(right.subList(kept, right.size()));
    }

    public synchronized boolean hasPending() {
        return !pending.isEmpty();
    }

    CachedFile file() {
        return file;
    }

    synchronized void adopt() throws IOException {
        written = file.adopt() / ENTRY_BYTES;
        writtenEnd = UNREAD;
    }

    void writeOut() throws IOException {
        List<AbortedTransaction> chunk;
        int slot;
        synchronized (this) {
            chunk = List.copyOf(pending);
            slot = written;
        }
        if (chunk.isEmpty()) {
            return;
        }
        ByteBuffer bytes = ByteBuffer.allocate(chunk.size() * ENTRY_BYTES);
        for (AbortedTransaction abort : chunk) {
            bytes.putShort(VERSION).putLong(abort.producerId()).putLong(abort.firstOffset());
            bytes.putLong(abort.markerOffset()).putLong(abort.stableOffset());
        }
        file.createIfMissing();
        file.write(bytes.flip(), (long) slot * ENTRY_BYTES);
        synchronized (this) {
            written += chunk.size();
            writtenEnd = chunk.get(chunk.size() - 1).markerOffset() + 1;
            pending.subList(0, chunk.size()).clear();
        }
    }

    /** Keeps the aborts below an offset. No search may rely on what it finds meanwhile. */
    synchronized void keepBelow(long offset, SegmentSearch batches) throws IOException {
        pending.removeIf(abort -> abort.markerOffset() >= offset);
        if (!file.exists()) {
            return;
        }
        List<AbortedTransaction> entries = read(0, written);
        int kept = 0;
        long end = batches.segment().baseOffset();
        while (kept < entries.size()
                && entries.get(kept).markerOffset() >= end
                && entries.get(kept).markerOffset() < offset) {
            end = entries.get(kept++).markerOffset() + 1;
        }
        // A torn entry can pass for one from before the offset.
        while (kept > 0 && !hasMarker(batches, entries.get(kept - 1))) {
            kept--;
        }
        written = kept;
        writtenEnd = kept == 0 ? 0 : entries.get(kept - 1).markerOffset() + 1;
        if (file.adopt() > kept * ENTRY_BYTES) {
            file.resize((long) kept * ENTRY_BYTES);
        }
    }

    /** A marker that cannot be read proves nothing against its entry. */
    private static boolean hasMarker(SegmentSearch search, AbortedTransaction abort) throws IOException {
        try (CheckedScanner batches = search.scanFrom(abort.markerOffset())) {
            SegmentStretch found = batches.nextReaching(abort.markerOffset());
            return found != null && (!found.intact() || abort.endsWith(batches.header(found)));
        }
    }

    private static boolean collect(List<AbortedTransaction> aborts, long to, List<AbortedTransaction> found) {
        for (AbortedTransaction abort : aborts) {
            if (abort.firstOffset() < to) {
                found.add(abort);
            }
            if (abort.stableOffset() >= to) {
                return false;
            }
        }
        return true;
    }

    @GuardedBy("this")
    private List<AbortedTransaction> pendingFrom(long offset) {
        int first = pending.size();
        while (first > 0 && pending.get(first - 1).markerOffset() >= offset) {
            first--;
        }
        return first == pending.size() ? List.of() : List.copyOf(pending.subList(first, pending.size()));
    }

    private int firstSlotFrom(long offset, int count) throws IOException {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (read(middle, 1).get(0).markerOffset() < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private List<AbortedTransaction> read(int slot, int count) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count * ENTRY_BYTES);
        file.read(bytes, (long) slot * ENTRY_BYTES);
        List<AbortedTransaction> aborts = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            bytes.position(index * ENTRY_BYTES + Short.BYTES);
            aborts.add(new AbortedTransaction(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong()));
        }
        return aborts;
    }
}
