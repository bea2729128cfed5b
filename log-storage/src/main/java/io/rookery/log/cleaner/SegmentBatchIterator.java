package io.rookery.log.cleaner;

import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the checked batches of segments that no longer change, and can pause between any two. */
final class SegmentBatchIterator implements AutoCloseable {
    private final LocalLog log;
    private final Iterator<Segment> segments;
    private final long fromOffset;
    private final int readBytes;
    private @Nullable SegmentView view;
    private @Nullable CheckedScanner scanner;

    SegmentBatchIterator(LocalLog log, List<Segment> segments, long fromOffset, int readBytes) {
        this.log = log;
        this.segments = segments.iterator();
        this.fromOffset = fromOffset;
        this.readBytes = readBytes;
    }

    /** Null at the end. The batch is valid until the next call. Damage is noted, and is an {@link ApiException}. */
    @Nullable
    RecordBatch next() throws IOException {
        SegmentStretch next;
        while (scanner == null || (next = scanner.nextReaching(fromOffset)) == null) {
            close();
            if (!segments.hasNext()) {
                return null;
            }
            view = viewOf(segments.next());
            scanner = view.scanFrom(fromOffset, readBytes);
        }
        if (next.intact()) {
            return scanner.whole(next);
        }
        synchronized (log.state()) {
            if (view != null && log.state().holds(view)) {
                log.damage().note(view.segment(), next);
            }
        }
        throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The log is damaged at offset " + next.baseOffset() + ".");
    }

    @Override
    public void close() {
        if (scanner != null) {
            scanner.close();
            scanner = null;
        }
    }

    private SegmentView viewOf(Segment segment) throws IOException {
        synchronized (log.state()) {
            if (log.segments().get(log.segments().indexOf(segment.baseOffset())) != segment) {
                throw new ClosedChannelException();
            }
            return log.state().viewOf(segment);
        }
    }
}
