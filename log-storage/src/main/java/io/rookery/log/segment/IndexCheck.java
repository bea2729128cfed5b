package io.rookery.log.segment;

import io.rookery.log.segment.IndexFile.Entry;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.UpConverter;
import java.io.IOException;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Indexes have no checksums, and a start does not read those of old segments. So an entry is compared with its batch
 * when it is used, and a wrong one costs only a longer scan.
 */
record IndexCheck(Segment segment, int size) {
    private static final Logger LOG = LoggerFactory.getLogger(IndexCheck.class);

    /** The position of the last entry that passes the test; the segment's start if there is none, or it is wrong. */
    int position(Predicate<Entry> test) throws IOException {
        Entry found = segment.offsets.lastWhere(entry -> entry.value() < size && test.test(entry));
        return found.isPresent() && noted(agreesOnOffset(found)) ? found.value() : 0;
    }

    boolean trustsTime(Entry time) throws IOException {
        return noted(agreesOnTime(time));
    }

    /** Retention goes by this, so a zeroed or shortened index must not make the segment look old. */
    long maxTimestamp() throws IOException {
        Entry last = segment.times.lastWhere(entry -> true);
        boolean right =
                (!last.isPresent() || agreesOnTime(last)) && maxTimestampFrom(position(entry -> true)) <= last.key();
        return noted(right) ? last.key() : maxTimestampFrom(0);
    }

    /**
     * The entry's offset may lie past its batch, as Kafka's followers index several at once, or at its start, which
     * early releases indexed.
     */
    boolean agreesOnOffset(Entry offset) throws IOException {
        if (offset.value() <= 0) {
            return false;
        }
        try (BatchScanner batches = segment.scan(offset.value(), size, RecordBatch.HEADER_BYTES)) {
            return batches.tryNext()
                    && batches.header().baseOffset() > segment.baseOffset()
                    && startsBy(batches.header(), offset);
        }
    }

    private boolean startsBy(RecordBatch header, Entry entry) throws IOException {
        long offset = segment.baseOffset() + entry.key();
        if (header.baseOffset() <= offset || !header.isOld()) {
            return header.baseOffset() <= offset;
        }
        // A compressed message shows only its last offset.
        try (BatchScanner batches = segment.scan(entry.value(), size, BatchScanner.HEADERS)) {
            return batches.tryNext()
                    && batches.hasValidChecksum()
                    && UpConverter.ofStored(batches.whole(), -1).baseOffset() <= offset;
        }
    }

    boolean agreesOnTime(Entry time) throws IOException {
        int from = position(entry -> entry.key() <= time.value());
        try (BatchScanner batches = segment.scan(from, size, BatchScanner.HEADERS)) {
            while (batches.tryNext()) {
                if (batches.header().lastOffset() >= segment.baseOffset() + time.value()) {
                    return batches.header().maxTimestamp() == time.key();
                }
            }
            return false;
        }
    }

    private long maxTimestampFrom(int position) throws IOException {
        long largest = RecordBatch.NO_TIMESTAMP;
        // The batches after a damaged one count too.
        try (CheckedScanner batches =
                SegmentView.of(segment, size, SegmentView.UNKNOWN_END).scanAt(position, BatchScanner.HEADERS)) {
            SegmentStretch next;
            while ((next = batches.next(CheckedScanner.HEADERS_ONLY)) != null) {
                largest = next.intact() ? Math.max(largest, batches.header(next).maxTimestamp()) : largest;
            }
        }
        return largest;
    }

    private boolean noted(boolean agrees) {
        // A segment that has grown or shrunk since the search began proves nothing.
        if (!agrees && size == segment.size() && segment.noteDamagedIndex()) {
            LOG.warn(
                    "An index of {} is damaged. Searches there are slower until a scrub or a clean restart rebuilds it.",
                    segment.data.path());
        }
        return agrees;
    }
}
