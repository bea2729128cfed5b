package io.rookery.console.scan;

import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A record as the page gets it.
 *
 * @param rank its place in a list of several partitions, the lowest first. It follows the timestamps, but never puts a
 *     partition's records out of their order
 * @param headers the first of so many as are counted
 */
public record ShownRecord(
        int partition,
        long offset,
        long timestamp,
        long rank,
        Outcome transaction,
        @Nullable ShownBytes key,
        @Nullable ShownBytes value,
        List<ShownHeader> headers,
        int headerCount) {

    private static final int LISTED_BYTES = 300;
    private static final int WHOLE_BYTES = 4 << 20;
    private static final int WHOLE_HEADERS = 1000;

    /** How its transaction ended, if it has one. */
    public enum Outcome {
        NONE,
        COMMITTED,
        ABORTED
    }

    /** A name is bytes too, whatever the protocol says. */
    public record ShownHeader(
            @Nullable ShownBytes name, @Nullable ShownBytes value) {}

    /** Up to a few megabytes of each part. */
    public static ShownRecord whole(int partition, FetchedBatch batch, RecordCursor record) {
        List<RecordHeader> first = new ArrayList<>();
        var count = new AtomicInteger();
        record.forEachHeader(header -> {
            if (count.incrementAndGet() <= WHOLE_HEADERS) {
                first.add(header);
            }
        });
        List<ShownHeader> headers = new ArrayList<>();
        int room = WHOLE_BYTES;
        for (RecordHeader header : first) {
            ShownBytes value = ShownBytes.of(header.value(), room);
            headers.add(new ShownHeader(ShownBytes.of(header.name(), LISTED_BYTES), value));
            room = Math.max(LISTED_BYTES, room - (value == null ? 0 : value.size()));
        }
        return of(partition, batch, record, WHOLE_BYTES, headers, count.get());
    }

    /** With the start of its key and its value, and without its headers. */
    static ShownRecord listed(int partition, FetchedBatch batch, RecordCursor record) {
        return of(partition, batch, record, LISTED_BYTES, List.of(), 0);
    }

    ShownRecord ranked(long place) {
        return new ShownRecord(partition, offset, timestamp, place, transaction, key, value, headers, headerCount);
    }

    private static ShownRecord of(
            int partition,
            FetchedBatch batch,
            RecordCursor record,
            int maxBytes,
            List<ShownHeader> headers,
            int count) {
        return new ShownRecord(
                partition,
                record.offset(),
                record.timestamp(),
                0,
                batch.aborted() ? Outcome.ABORTED : batch.batch().isTransactional() ? Outcome.COMMITTED : Outcome.NONE,
                ShownBytes.of(record.key(), maxBytes),
                ShownBytes.of(record.value(), maxBytes),
                headers,
                count);
    }
}
