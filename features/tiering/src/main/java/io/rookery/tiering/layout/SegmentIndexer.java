package io.rookery.tiering.layout;

import io.netty.buffer.ByteBuf;
import io.rookery.log.LogPrefix;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** Is shown the batches of a segment's object, and works out the rest of it. One thread at a time may use it. */
public final class SegmentIndexer {
    /**
     * The object's entry in a manifest, and what follows its batches.
     *
     * @param crc32c of the batches and the index together
     */
    public record Indexed(ManifestNode node, Bytes index, int crc32c) {}

    private final long baseOffset;
    private final long nowMillis;
    private final long latestCredibleMillis;
    private final CRC32C whole = new CRC32C();
    private final CRC32C block = new CRC32C();
    private final IntStream.Builder checksums = IntStream.builder();
    private final List<RemoteIndex.Stretch> stretches = new ArrayList<>();
    private final Set<AbortedTransaction> aborts = new LinkedHashSet<>();
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;
    private long ageTimestamp = RecordBatch.NO_TIMESTAMP;
    private long nextOffset;
    private int bytes;

    /** For retention, a timestamp beyond the latest credible one counts as now. */
    public SegmentIndexer(long baseOffset, long nowMillis, long latestCredibleMillis) {
        this.baseOffset = baseOffset;
        this.nextOffset = baseOffset;
        this.nowMillis = nowMillis;
        this.latestCredibleMillis = latestCredibleMillis;
    }

    /** Takes the next whole batches, with the aborted transactions among them. */
    public void add(ByteBuf batches, List<AbortedTransaction> aborted) {
        aborts.addAll(aborted);
        for (RecordBatch batch : RecordBatch.allIn(batches)) {
            index(batch, bytes + batch.start() - batches.readerIndex());
        }
        whole.update(batches.nioBuffer());
        int at = batches.readerIndex();
        while (at < batches.writerIndex()) {
            int length =
                    Math.min(batches.writerIndex() - at, RemoteIndex.BLOCK_BYTES - bytes % RemoteIndex.BLOCK_BYTES);
            block.update(batches.nioBuffer(at, length));
            at += length;
            bytes += length;
            if (bytes % RemoteIndex.BLOCK_BYTES == 0) {
                endBlock();
            }
        }
    }

    /** The object ends where the prefix does. */
    public Indexed finish(LogPrefix prefix, int leaderEpoch, Uuid id) {
        if (bytes % RemoteIndex.BLOCK_BYTES != 0) {
            endBlock();
        }
        byte[] index =
                new RemoteIndex(bytes, checksums.build().toArray(), stretches, List.copyOf(aborts), prefix).encode();
        whole.update(index);
        var node = new ManifestNode(
                0,
                baseOffset,
                prefix.endOffset(),
                bytes,
                1,
                maxTimestamp,
                ageTimestamp < 0 ? nowMillis : ageTimestamp,
                index.length,
                new ManifestNode.Origin(prefix.endOffset(), leaderEpoch, id));
        return new Indexed(node, Bytes.wrap(index), (int) whole.getValue());
    }

    private void index(RecordBatch batch, int position) {
        long timestamp = batch.maxTimestamp();
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        ageTimestamp = Math.max(ageTimestamp, timestamp > latestCredibleMillis ? nowMillis : timestamp);
        int last = stretches.size() - 1;
        // A compressed message of an old format shows only its last offset, so the next offset is kept instead.
        if (last < 0 || position - stretches.get(last).position() >= RemoteIndex.BLOCK_BYTES) {
            stretches.add(new RemoteIndex.Stretch(nextOffset, position, timestamp));
        } else if (timestamp > stretches.get(last).maxTimestamp()) {
            RemoteIndex.Stretch open = stretches.get(last);
            stretches.set(last, new RemoteIndex.Stretch(open.baseOffset(), open.position(), timestamp));
        }
        nextOffset = batch.lastOffset() + 1;
    }

    private void endBlock() {
        checksums.add((int) block.getValue());
        block.reset();
    }
}
