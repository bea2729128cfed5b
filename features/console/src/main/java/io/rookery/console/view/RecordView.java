package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.scan.FetchedBatch;
import io.rookery.console.scan.RecordFetch;
import io.rookery.console.scan.ShownRecord;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordCursor;
import java.util.Map;

/** One record, with its whole key, value and headers. */
public final class RecordView {
    private RecordView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view("record", visit -> {
            var id = new TopicPartition(visit.text("topic"), (int) visit.number("partition", Integer.MAX_VALUE));
            long offset = visit.number("offset", Long.MAX_VALUE);
            return visit.client()
                    .topic(id.topic())
                    .thenCompose(topic -> RecordFetch.of(visit.client(), topic, Map.of(id.partition(), offset), 1))
                    .thenApplyAsync(fetch -> find(fetch, id, offset), visit.scans());
        });
    }

    private static ShownRecord find(RecordFetch fetch, TopicPartition id, long offset) {
        String missing =
                "%s has no record at offset %d. It has been removed, its transaction is open, it marks a transaction's end, or it is not written yet."
                        .formatted(id, offset);
        RecordFetch.Result result = fetch.resultOf(id.partition());
        if (result.problem() != null && result.error() != ErrorCode.OFFSET_OUT_OF_RANGE) {
            throw new ConsoleException(
                    result.error() == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ? 404 : 503,
                    "Cannot read " + id + ". " + result.problem());
        }
        for (FetchedBatch batch : result.batches()) {
            try (var record = RecordCursor.open(batch.batch())) {
                while (!batch.batch().isControl() && record.next()) {
                    if (record.offset() == offset) {
                        return ShownRecord.whole(id.partition(), batch, record);
                    }
                }
            } catch (ApiException unreadable) {
                throw ConsoleException.of("read " + id, unreadable.code(), unreadable.getMessage());
            }
        }
        throw new ConsoleException(404, missing);
    }
}
