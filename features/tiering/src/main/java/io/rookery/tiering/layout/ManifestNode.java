package io.rookery.tiering.layout;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Uuid;
import java.util.List;

/**
 * An entry of a manifest: a segment, or a page that sums up the entries in it.
 *
 * @param level 0 for a segment; a page is one above its entries
 * @param endOffset up to which it counts, which is short of its object's end if the log was cut inside it
 * @param bytes of batches. In a segment's object, the index follows them
 * @param maxTimestamp the largest of any record, or -1
 * @param ageTimestamp what retention goes by: the same, unless that is missing or lay far ahead at the upload
 * @param indexBytes 0 for a page
 */
public record ManifestNode(
        int level,
        long baseOffset,
        long endOffset,
        long bytes,
        long segments,
        long maxTimestamp,
        long ageTimestamp,
        int indexBytes,
        Origin origin) {

    /**
     * What makes an object's name its own.
     *
     * @param endOffset where the object's offsets end
     * @param leaderEpoch of the leader that wrote it
     * @param id fresh for each attempt
     */
    public record Origin(long endOffset, int leaderEpoch, Uuid id) {}

    static ManifestNode pageOf(List<ManifestNode> entries, int leaderEpoch, Uuid id) {
        long endOffset = entries.get(entries.size() - 1).endOffset();
        return new ManifestNode(
                entries.get(0).level() + 1,
                entries.get(0).baseOffset(),
                endOffset,
                entries.stream().mapToLong(ManifestNode::bytes).sum(),
                entries.stream().mapToLong(ManifestNode::segments).sum(),
                entries.stream().mapToLong(ManifestNode::maxTimestamp).max().orElseThrow(),
                entries.stream().mapToLong(ManifestNode::ageTimestamp).max().orElseThrow(),
                0,
                new Origin(endOffset, leaderEpoch, id));
    }

    public boolean isSegment() {
        return level == 0;
    }

    /** If so, the producers and epochs in its index are not those at its end offset. */
    public boolean isCut() {
        return endOffset < origin.endOffset();
    }

    /** Its object's name within the partition's folder. */
    public String name() {
        return (isSegment() ? "segments/" : "pages/") + PartitionFolder.padded(baseOffset) + "-"
                + PartitionFolder.padded(origin.endOffset()) + "-" + origin.leaderEpoch() + "-" + origin.id();
    }

    ManifestNode cutAt(long offset) {
        return new ManifestNode(
                level, baseOffset, offset, bytes, segments, maxTimestamp, ageTimestamp, indexBytes, origin);
    }

    static void writeAll(ByteBuf out, List<ManifestNode> nodes) {
        ObjectFormat.writeList(out, nodes, node -> {
            out.writeByte(node.level).writeLong(node.baseOffset).writeLong(node.endOffset);
            out.writeLong(node.bytes).writeLong(node.segments);
            out.writeLong(node.maxTimestamp).writeLong(node.ageTimestamp).writeInt(node.indexBytes);
            out.writeLong(node.origin.endOffset()).writeInt(node.origin.leaderEpoch());
            out.writeLong(node.origin.id().high()).writeLong(node.origin.id().low());
        });
    }

    static List<ManifestNode> readAll(ByteBuf in) {
        return ObjectFormat.readList(
                in,
                () -> new ManifestNode(
                        in.readByte(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        in.readInt(),
                        new Origin(in.readLong(), in.readInt(), new Uuid(in.readLong(), in.readLong()))));
    }
}
