package io.rookery.log.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** A segment's list of aborted transactions, which Kafka wrote. It follows the batches that it describes. */
public final class AbortIndex {
    private static final int ENTRY_BYTES = 34;
    private static final int MARKER_OFFSET_AT = 18;

    private AbortIndex() {}

    /** Gives a segment the aborts of those that it replaces. */
    public static void copy(List<Segment> sources, Segment target) throws IOException {
        long position = 0;
        for (Segment source : sources) {
            ByteBuffer entries = read(source);
            if (entries.hasRemaining()) {
                target.aborts.createIfMissing();
                target.aborts.write(entries, position);
                position += entries.limit();
            }
        }
    }

    /** Drops the aborts whose markers the segment has lost. */
    static void cut(Segment segment) throws IOException {
        ByteBuffer entries = read(segment);
        int kept = 0;
        while (kept + ENTRY_BYTES <= entries.limit()
                && entries.getLong(kept + MARKER_OFFSET_AT) < segment.endOffset()) {
            kept += ENTRY_BYTES;
        }
        if (kept < entries.limit()) {
            segment.aborts.resize(kept);
        }
    }

    private static ByteBuffer read(Segment segment) throws IOException {
        CachedFile file = segment.aborts;
        ByteBuffer entries = ByteBuffer.allocate(file.exists() ? file.adopt() : 0);
        if (entries.hasRemaining()) {
            file.read(entries, 0);
        }
        return entries.flip();
    }
}
