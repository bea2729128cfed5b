package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.Optional;

/**
 * Cuts small, uncompressed batches out of a larger one, for readers that are each to get a few of its records. The
 * batch is walked once, and after that a slice costs only its own bytes.
 */
public final class BatchSlicer {
    private final ByteBuf plain;
    private final long baseOffset;
    private int[] offsetDeltas = new int[16];
    // Where each record begins, and after the last one where it ends.
    private int[] positions = new int[17];
    private int count;

    private BatchSlicer(RecordBatch batch) {
        baseOffset = batch.baseOffset();
        plain = Unpooled.buffer(batch.sizeInBytes())
                .writeBytes(batch.buffer(), batch.start(), RecordBatch.HEADER_BYTES);
        plain.setShort(RecordBatch.ATTRIBUTES_AT, batch.attributes() & ~RecordBatch.CODEC_BITS);
        positions[0] = plain.writerIndex();
    }

    /** Empty if the records take more than so many bytes uncompressed. It holds only heap memory. */
    public static Optional<BatchSlicer> of(RecordBatch wholeBatch, int maxBytes) {
        try (var records = RecordCursor.open(wholeBatch)) {
            var slicer = new BatchSlicer(records.batch());
            while (records.next()) {
                ByteBuf content = records.content();
                if (content.readableBytes() > maxBytes - slicer.plain.writerIndex()) {
                    return Optional.empty();
                }
                slicer.add(records.createTime() - records.batch().baseTimestamp(), records.offsetDelta(), content);
            }
            return Optional.of(slicer);
        }
    }

    public int heapBytes() {
        return plain.capacity() + 2 * Integer.BYTES * positions.length;
    }

    /**
     * A batch of the records in some ranges, which keep their offsets, timestamps and headers. It ends with the last
     * range, which changes its last sequence number, so it is for readers and not for a log.
     *
     * @param bounds the first and the last offset of each range, ascending and within the batch
     */
    public ByteBuf slice(long... bounds) {
        ByteBuf slice = Unpooled.buffer().writeBytes(plain, 0, RecordBatch.HEADER_BYTES);
        int records = 0;
        for (int index = 0; index < bounds.length; index += 2) {
            int from = indexOf(bounds[index]);
            int to = indexOf(bounds[index + 1] + 1);
            slice.writeBytes(plain, positions[from], positions[to] - positions[from]);
            records += to - from;
        }
        slice.setInt(RecordBatch.LENGTH_AT, slice.readableBytes() - RecordBatch.PREFIX_BYTES)
                .setInt(RecordBatch.LAST_OFFSET_DELTA_AT, (int) (bounds[bounds.length - 1] - baseOffset))
                .setInt(RecordBatch.COUNT_AT, records);
        RecordBatch.first(slice).updateChecksum();
        return slice;
    }

    private void add(long timestampDelta, int offsetDelta, ByteBuf content) {
        if (count == offsetDeltas.length) {
            offsetDeltas = Arrays.copyOf(offsetDeltas, 2 * count);
            positions = Arrays.copyOf(positions, 2 * count + 1);
        }
        RecordEncoding.writeStart(plain, timestampDelta, offsetDelta, content.readableBytes());
        plain.writeBytes(content);
        offsetDeltas[count++] = offsetDelta;
        positions[count] = plain.writerIndex();
    }

    /** Of the first record at or after the offset. */
    private int indexOf(long offset) {
        int found = Arrays.binarySearch(offsetDeltas, 0, count, (int) (offset - baseOffset));
        return found >= 0 ? found : -found - 1;
    }
}
