package io.rookery.tiering.layout;

import io.netty.buffer.ByteBufUtil;
import io.rookery.log.EpochStart;
import io.rookery.log.LogPrefix;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * What follows the batches in a segment's object. It divides them twice: into blocks of a fixed size, each with a
 * checksum, and into stretches of whole batches, which are found by offset or by time.
 */
public final class RemoteIndex {
    /** Only the last block is shorter. */
    public static final int BLOCK_BYTES = 128 << 10;

    /** Whole batches, from a position up to the next stretch's. */
    record Stretch(long baseOffset, int position, long maxTimestamp) {}

    /** Positions between batches. */
    public record Span(int from, int to) {}

    private final int bytes;
    private final int[] checksums;
    private final List<Stretch> stretches;
    private final List<AbortedTransaction> aborts;
    private final LogPrefix prefix;

    RemoteIndex(
            int bytes, int[] checksums, List<Stretch> stretches, List<AbortedTransaction> aborts, LogPrefix prefix) {
        this.bytes = bytes;
        this.checksums = checksums;
        this.stretches = stretches;
        this.aborts = aborts;
        this.prefix = prefix;
    }

    /** Of the batches. */
    public int bytes() {
        return bytes;
    }

    /** The leader epochs and the producers at the end of the object. */
    public LogPrefix prefix() {
        return prefix;
    }

    /** Those that overlap these offsets, wherever their markers lie. So a read needs no other segment's index. */
    public List<AbortedTransaction> abortsIn(long from, long to) {
        return aborts.stream()
                .filter(abort -> abort.markerOffset() >= from && abort.firstOffset() < to)
                .toList();
    }

    /** Holds the batch that has the offset, and about so many bytes. It is empty only if the segment is. */
    public Span spanFrom(long offset, int maxBytes) {
        int first = Math.max(0, countBefore(stretch -> stretch.baseOffset() > offset) - 1);
        long limit = (long) positionOf(first) + maxBytes;
        return new Span(
                positionOf(first),
                positionOf(Math.max(first + 1, countBefore(stretch -> stretch.position() >= limit))));
    }

    /** Where the first stretch begins that has this timestamp or a later one, but not below the offset. */
    public OptionalLong firstOffsetReaching(long timestamp, long offset) {
        return stretches.stream()
                .skip(Math.max(0, countBefore(stretch -> stretch.baseOffset() > offset) - 1))
                .filter(stretch -> stretch.maxTimestamp() >= timestamp)
                .mapToLong(stretch -> Math.max(offset, stretch.baseOffset()))
                .findFirst();
    }

    /** Throws unless the buffer holds intact, whole blocks from this one on. It leaves the buffer as it is. */
    public void verify(String key, int firstBlock, ByteBuffer blocks) {
        int block = firstBlock;
        for (int at = 0; at < blocks.remaining(); at += BLOCK_BYTES) {
            ByteBuffer content = blocks.slice(blocks.position() + at, Math.min(BLOCK_BYTES, blocks.remaining() - at));
            if (block >= checksums.length || ObjectFormat.checksum(content) != checksums[block++]) {
                throw ObjectFormat.damaged(key);
            }
        }
    }

    public byte[] encode() {
        return ObjectFormat.INDEX.encode(out -> {
            out.writeInt(bytes).writeInt(checksums.length);
            Arrays.stream(checksums).forEach(out::writeInt);
            ObjectFormat.writeList(
                    out,
                    stretches,
                    stretch -> out.writeLong(stretch.baseOffset())
                            .writeInt(stretch.position())
                            .writeLong(stretch.maxTimestamp()));
            ObjectFormat.writeList(out, aborts, abort -> {
                out.writeLong(abort.producerId()).writeLong(abort.firstOffset());
                out.writeLong(abort.markerOffset()).writeLong(abort.stableOffset());
            });
            out.writeLong(prefix.endOffset());
            ObjectFormat.writeList(
                    out, prefix.epochs(), start -> out.writeInt(start.epoch()).writeLong(start.offset()));
            out.writeInt(prefix.producers().size())
                    .writeBytes(prefix.producers().asBuffer());
        });
    }

    /** The key only names it in a failure. */
    public static RemoteIndex decode(String key, ByteBuffer stored) {
        return ObjectFormat.INDEX.decode(
                key,
                stored,
                in -> new RemoteIndex(
                        in.readInt(),
                        ObjectFormat.readList(in, in::readInt).stream()
                                .mapToInt(Integer::intValue)
                                .toArray(),
                        ObjectFormat.readList(in, () -> new Stretch(in.readLong(), in.readInt(), in.readLong())),
                        ObjectFormat.readList(
                                in,
                                () -> new AbortedTransaction(
                                        in.readLong(), in.readLong(), in.readLong(), in.readLong())),
                        new LogPrefix(
                                in.readLong(),
                                ObjectFormat.readList(in, () -> new EpochStart(in.readInt(), in.readLong())),
                                Bytes.wrap(ByteBufUtil.getBytes(in.readSlice(in.readInt()))))));
    }

    private int positionOf(int stretch) {
        return stretch < stretches.size() ? stretches.get(stretch).position() : bytes;
    }

    /** The test fails for some stretches and then passes for the rest. */
    private int countBefore(Predicate<Stretch> test) {
        int low = 0;
        int high = stretches.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (test.test(stretches.get(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
