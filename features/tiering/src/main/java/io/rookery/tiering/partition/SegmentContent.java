package io.rookery.tiering.partition;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.SegmentIndexer;
import io.rookery.tiering.store.ObjectContent;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The object for a stretch of a log: its batches, which stay in their files, and then their index. The batches are
 * checked as they are indexed, and the checksum shows if a later read of them differs.
 */
final class SegmentContent implements ObjectContent, AutoCloseable {
    private static final int READ_BYTES = 1 << 20;
    /** Followers' reads share the pool, so no task may keep a thread for long. */
    private static final int READS_PER_TASK = 16;

    private final Log log;
    private final long endOffset;
    private final SegmentIndexer indexer;
    private final NavigableMap<Long, Records> parts = new TreeMap<>();
    private long nextOffset;
    private long size;
    private int crc32c;

    SegmentContent(Log log, long baseOffset, long endOffset, SegmentIndexer indexer) {
        this.log = log;
        this.nextOffset = baseOffset;
        this.endOffset = endOffset;
        this.indexer = indexer;
    }

    /** Slow. Returns whether there is more to index. Damage is CORRUPT_MESSAGE. */
    boolean indexSome() {
        ByteBuf copy = ByteBufAllocator.DEFAULT.buffer(0);
        try {
            for (int reads = 0; reads < READS_PER_TASK && nextOffset < endOffset; reads++) {
                index(log.readCommitted(nextOffset, READ_BYTES, true), copy.clear());
            }
        } catch (UncheckedIOException failure) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR, "Its records cannot be read: " + failure.getMessage());
        } finally {
            copy.release();
        }
        return nextOffset < endOffset;
    }

    /** Slow. Ends the content, and gives its entry for the manifest. */
    ManifestNode finish(int leaderEpoch, Uuid id) {
        SegmentIndexer.Indexed indexed = indexer.finish(log.prefixAt(endOffset), leaderEpoch, id);
        add(new Records.InBuffer(indexed.index().asBuffer()), indexed.index().size());
        crc32c = indexed.crc32c();
        return indexed.node();
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int crc32c() {
        return crc32c;
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
        if (position + target.remaining() > size) {
            throw new EOFException();
        }
        long at = position;
        while (target.hasRemaining()) {
            Map.Entry<Long, Records> part = requireNonNull(parts.floorEntry(at));
            int skipped = (int) (at - part.getKey());
            int length = (int) Math.min(target.remaining(), Objects.requireNonNullElse(parts.higherKey(at), size) - at);
            ByteBuffer piece = target.slice(target.position(), length);
            if (part.getValue() instanceof Records.InFile stretch) {
                stretch.file().read(piece, stretch.position() + skipped);
            } else if (part.getValue() instanceof Records.InBuffer held) {
                held.buffer().getBytes(held.buffer().readerIndex() + skipped, piece);
            }
            target.position(target.position() + length);
            at += length;
        }
    }

    @Override
    public void close() {
        parts.values().forEach(Records::release);
        parts.clear();
    }

    private void index(LogRead read, ByteBuf copy) {
        int bytes = 0;
        try {
            read.records().copyTo(copy);
            List<RecordBatch> batches = RecordBatch.allIn(copy).stream()
                    .filter(batch -> batch.lastOffset() < endOffset)
                    .toList();
            if (!batches.stream().allMatch(RecordBatch::hasValidChecksum)) {
                throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "It is damaged after offset " + nextOffset + ".");
            }
            if (batches.isEmpty()) {
                // Only a gap that compaction has left may be passed, and not records that are no longer stable.
                if (log.lastStableOffset() < endOffset) {
                    throw new ApiException(
                            ErrorCode.OFFSET_NOT_AVAILABLE, "Its records below " + endOffset + " are not stable.");
                }
                nextOffset = endOffset;
                return;
            }
            RecordBatch last = batches.get(batches.size() - 1);
            indexer.add(copy.slice(0, last.start() + last.sizeInBytes()), read.aborts());
            nextOffset = last.lastOffset() + 1;
            bytes = last.start() + last.sizeInBytes();
        } finally {
            if (bytes > 0) {
                add(read.records(), bytes);
            } else {
                read.records().release();
            }
        }
    }

    private void add(Records part, int bytes) {
        parts.put(size, part);
        size += bytes;
    }
}
