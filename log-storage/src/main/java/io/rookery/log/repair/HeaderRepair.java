package io.rookery.log.repair;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.RecordBatch;
import java.util.List;

/** Mends batches of which only fields outside the checksum are damaged: the offset, the length, the epoch or the format. */
final class HeaderRepair {
    private HeaderRepair() {}

    /**
     * Changes the bytes in place, and returns whether they are whole batches in order afterwards. Their leader epochs are
     * left to whoever writes them.
     *
     * @param trustsOffsets whether batches that do not fill the range may keep the offsets that they claim
     */
    static boolean mend(ByteBuf bytes, long from, long to, boolean trustsOffsets) {
        if (!bytes.isReadable() || !frame(bytes)) {
            return false;
        }
        List<RecordBatch> batches = RecordBatch.allIn(bytes);
        boolean fill = batches.stream()
                        .mapToLong(batch -> batch.lastOffsetDelta() + 1L)
                        .sum()
                == to - from;
        long next = from;
        for (RecordBatch batch : batches) {
            if (fill) {
                batch.place(next, batch.leaderEpoch());
            } else if (!trustsOffsets
                    || batch.baseOffset() < next
                    || batch.baseOffset() >= to - batch.lastOffsetDelta()) {
                return false;
            }
            next = batch.lastOffset() + 1;
        }
        return true;
    }

    private static boolean frame(ByteBuf bytes) {
        int at = bytes.readerIndex();
        while (at < bytes.writerIndex()) {
            var batch = new RecordBatch(bytes, at);
            int left = bytes.writerIndex() - at;
            if (left < RecordBatch.HEADER_BYTES
                    || !(passesAt(batch, batch.sizeInBytes(), left) || passesAt(batch, left, left))) {
                return false;
            }
            at += batch.sizeInBytes();
        }
        return true;
    }

    private static boolean passesAt(RecordBatch batch, int size, int left) {
        if (size < RecordBatch.HEADER_BYTES || size > left) {
            return false;
        }
        batch.frame(size);
        return batch.hasValidChecksum();
    }
}
