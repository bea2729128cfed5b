package io.rookery.log.segment;

import io.rookery.log.segment.SegmentFileName.Kind;
import io.rookery.log.segment.SegmentFileName.Stage;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** The batches from one offset on, with their indexes. Its log lets one thread at a time change it. */
public final class Segment {
    private static final long UNREAD = Long.MIN_VALUE;
    private static final int INDEX_ENTRIES_PER_WRITE = 128;
    private static final int COPY_BYTES = 256 * 1024;

    final CachedFile data;
    /** From a batch's last offset, less the base, to its position. */
    final IndexFile offsets;
    /** From the largest timestamp so far to the last offset of its batch, less the base. */
    final IndexFile times;

    /** What the last search through all batches has found, so that a periodic check need not repeat it. */
    private volatile TimestampGap timestampGap = TimestampGap.UNKNOWN;

    private final TransactionIndex aborts;

    private final long baseOffset;
    private volatile int size;
    private volatile long maxTimestamp = RecordBatch.NO_TIMESTAMP;
    private long maxTimestampOffset;
    private long endOffset;
    private int indexedPosition;
    private boolean padded;
    private int zerosEnd;
    private volatile boolean indexDamaged;
    private volatile int cuts;

    /** Touches no file. */
    public Segment(FileCache cache, Path directory, long baseOffset, Stage stage) {
        this.baseOffset = baseOffset;
        endOffset = baseOffset;
        data = new CachedFile(cache, directory, new SegmentFileName(baseOffset, Kind.LOG, stage));
        offsets = new IndexFile(
                new CachedFile(cache, directory, new SegmentFileName(baseOffset, Kind.INDEX, stage)), Integer.BYTES);
        times = new IndexFile(
                new CachedFile(cache, directory, new SegmentFileName(baseOffset, Kind.TIMEINDEX, stage)), Long.BYTES);
        aborts = new TransactionIndex(
                new CachedFile(cache, directory, new SegmentFileName(baseOffset, Kind.TXNINDEX, stage)));
    }

    /** Creates the file for the batches; those of the indexes follow when they are first written. */
    public Segment create(int preallocatedBytes) throws IOException {
        data.createIfMissing();
        if (preallocatedBytes > 0) {
            data.resize(preallocatedBytes);
            padded = true;
        }
        return this;
    }

    /** Takes up the files of an earlier run without reading them; false if an index is missing or cut. */
    public boolean adopt(Predicate<Kind> mayExist) throws IOException {
        size = data.adopt();
        maxTimestamp = UNREAD;
        if (mayExist.test(Kind.TXNINDEX)) {
            aborts.adopt();
        }
        boolean hasOffsets = mayExist.test(Kind.INDEX) && offsets.adopt();
        return mayExist.test(Kind.TIMEINDEX) && times.adopt() && hasOffsets;
    }

    public long baseOffset() {
        return baseOffset;
    }

    /** The offset after the last batch. It is known only for a segment that this run wrote or recovered. */
    public long endOffset() {
        return endOffset;
    }

    public int size() {
        return size;
    }

    /** Rises whenever batches may have gone from its end. */
    public int cuts() {
        return cuts;
    }

    public TransactionIndex aborts() {
        return aborts;
    }

    /** The size of the larger index. */
    public int indexBytes() {
        return Math.max(offsets.sizeInBytes(), times.sizeInBytes());
    }

    /** Negative if no record has a timestamp. The first call on an adopted segment reads its index. */
    public long maxTimestamp() throws IOException {
        if (maxTimestamp != UNREAD) {
            return maxTimestamp;
        }
        long indexed = new IndexCheck(this, size).maxTimestamp();
        synchronized (this) {
            maxTimestamp = maxTimestamp == UNREAD ? indexed : maxTimestamp;
            return maxTimestamp;
        }
    }

    /** Whether the indexes can name this offset. */
    public boolean reaches(long offset) {
        return offset - baseOffset <= Integer.MAX_VALUE;
    }

    /** The time index keeps one slot for its closing entry. */
    public boolean hasIndexRoom(SegmentConfig config) {
        return offsets.hasRoom(1, config.maxIndexBytes()) && times.hasRoom(2, config.maxIndexBytes());
    }

    public boolean hasIndexChunk() {
        return offsets.pendingCount() >= INDEX_ENTRIES_PER_WRITE;
    }

    public boolean isOpen() {
        return data.isOpen();
    }

    public void open() throws IOException {
        data.acquire();
        data.release();
    }

    /** Writes after the last batch. The bytes count only as each of their batches is passed to {@link #track}. */
    public void write(ByteBuffer batches) throws IOException {
        data.write(batches, size);
    }

    /** Cuts off whatever part of a failed write has reached the file. */
    public void dropFailedWrite() throws IOException {
        data.cut(size);
        noteFileSize(size);
    }

    /** How many bytes after the last batch are from {@link #writeZeros}. */
    public int zerosAhead() {
        return Math.max(0, zerosEnd - size);
    }

    /** Writes more zeros after the last batch, up to a size of the file. No append may run beside this. */
    public void writeZeros(int bytes, int maxFileBytes) throws IOException {
        int from = Math.max(size, zerosEnd);
        int count = Math.min(bytes, maxFileBytes - from);
        if (count > 0) {
            // First, since a write that fails may have made the file longer.
            padded = true;
            zerosEnd = from + count;
            data.write(ByteBuffer.allocate(count), from);
        }
    }

    /** Undoes {@link #writeZeros}, with a cut that {@link #syncCut} makes durable. No append may run beside this. */
    public void dropZeros() throws IOException {
        if (zerosEnd > 0) {
            data.cut(size);
            noteFileSize(size);
        }
    }

    public void track(RecordBatch batch, SegmentConfig config) {
        int position = size;
        long lastOffset = batch.lastOffset();
        if (batch.maxTimestamp() > maxTimestamp) {
            maxTimestamp = batch.maxTimestamp();
            maxTimestampOffset = lastOffset;
        }
        if (position - indexedPosition > config.indexIntervalBytes() && hasIndexRoom(config)) {
            offsets.add(lastOffset - baseOffset, position);
            indexMaxTimestamp();
            indexedPosition = position;
        }
        endOffset = lastOffset + 1;
        size = position + batch.sizeInBytes();
    }

    /** Counts bytes that hold no intact batch, and stand for the offsets below this one. */
    public void trackDamage(int bytes, long nextOffset) {
        int position = size;
        endOffset = nextOffset;
        size = position + bytes;
    }

    /** A later start learns the largest timestamp from the last entry of the time index. */
    public void indexMaxTimestamp() {
        times.add(maxTimestamp, (int) (maxTimestampOffset - baseOffset));
    }

    /**
     * The highest that the recovery point may be, for a segment that was just recovered or cut. A recovery point at its
     * end would vouch for its indexes once the next segment starts there.
     */
    public long maxRecoveryPoint() {
        indexMaxTimestamp();
        return times.pendingCount() + offsets.pendingCount() > 0 ? endOffset - 1 : endOffset;
    }

    /** The file stays open until the records are released, even if the segment is deleted. */
    public Records.InFile slice(int from, int to) throws IOException {
        return new Records.InFile(data.acquire(), from, to - from, data::release);
    }

    public BatchScanner scan(int from, int to, int readBytes) throws IOException {
        return new BatchScanner(data, from, to, readBytes);
    }

    public void createIndexes() throws IOException {
        offsets.file().createIfMissing();
        times.file().createIfMissing();
    }

    public void writeIndexes() throws IOException {
        aborts.writeOut();
        times.writeOut();
        offsets.writeOut();
    }

    /** Cuts the file to its batches. No append may run beside this. */
    public void trim() throws IOException {
        if (padded) {
            data.resize(size);
            noteFileSize(size);
        }
    }

    /** Does nothing unless a truncation is not yet durable. */
    public void syncCut() throws IOException {
        data.syncCut();
    }

    public void syncBatches() throws IOException {
        data.sync();
    }

    public void sync() throws IOException {
        writeIndexes();
        createIndexes();
        for (CachedFile file : files()) {
            file.sync();
        }
    }

    public boolean isSynced() {
        return !padded && files().stream().allMatch(CachedFile::isSynced);
    }

    public void setModifiedMillis(long wallMillis) throws IOException {
        data.disk().setModifiedMillis(data.path(), wallMillis);
    }

    public void assumeUnsynced() {
        files().forEach(CachedFile::assumeUnsynced);
    }

    /** Renames the files, and returns their new paths. */
    public List<Path> moveTo(Stage stage) throws IOException {
        // The batches go first: their name alone tells a start how far a deletion or a swap had come.
        for (CachedFile file : files()) {
            file.moveTo(stage);
        }
        return files().stream().filter(CachedFile::exists).map(CachedFile::path).toList();
    }

    /** Moves the batches, durably, to another directory on the same file system. The caller syncs both directories. */
    public void moveInto(Path directory) throws IOException {
        data.assumeUnsynced();
        data.sync();
        data.giveTo(directory);
    }

    /** Copies a stretch of the file, durably, to one of the same name in another directory. */
    public void copyInto(Path directory, int from, int to) throws IOException {
        try (DiskFile copy = data.disk().create(directory.resolve(data.path().getFileName()))) {
            for (long position = from; position < to; position += COPY_BYTES) {
                copy.write(read(position, to), position - from);
            }
            copy.sync();
        }
    }

    /** Whether a stretch of the file holds only zeros, as the preallocated part does. */
    public boolean isBlank(int from, int to) throws IOException {
        for (long position = from; position < to; position += COPY_BYTES) {
            ByteBuffer bytes = read(position, to);
            if (!bytes.equals(ByteBuffer.allocate(bytes.remaining()))) {
                return false;
            }
        }
        return true;
    }

    private ByteBuffer read(long position, int limit) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(COPY_BYTES, limit - position));
        DiskFile file = data.acquire();
        try {
            new BadSectors(data, file).read(bytes, position);
        } finally {
            data.release();
        }
        return bytes.clear();
    }

    /** Notes that the directory has been renamed. */
    public void relocate(Path directory) {
        files().forEach(file -> file.relocate(directory));
    }

    /** Ends all use of the files, except by slices that are already out. */
    public void retire() {
        files().forEach(CachedFile::retire);
    }

    /** For a log that is closed. The next start misses the index, and rebuilds them all. */
    public void deleteIndexIfDamaged() throws IOException {
        if (indexDamaged) {
            data.disk().delete(times.file().path());
        }
    }

    /** Returns whether this is news. */
    boolean noteDamagedIndex() {
        boolean known = indexDamaged;
        indexDamaged = true;
        return !known;
    }

    /** Forgets what follows these entries, so that the batches from there on can be tracked again. */
    synchronized void rewindTo(IndexFile.Entry offset, IndexFile.Entry time) throws IOException {
        cuts = cuts + 1;
        offsets.cutAfter(offset);
        times.cutAfter(time);
        timestampGap = TimestampGap.UNKNOWN;
        size = offset.value();
        indexedPosition = offset.value();
        endOffset = baseOffset;
        maxTimestamp = time.key();
        maxTimestampOffset = baseOffset + time.value();
    }

    TimestampGap timestampGap() {
        return timestampGap;
    }

    void noteTimestampGap(TimestampGap gap) {
        timestampGap = gap;
    }

    void limitTo(int position) {
        size = position;
    }

    void noteFileSize(int fileSize) {
        padded = fileSize > size;
        zerosEnd = 0;
    }

    private List<CachedFile> files() {
        return List.of(data, offsets.file(), times.file(), aborts.file());
    }
}
