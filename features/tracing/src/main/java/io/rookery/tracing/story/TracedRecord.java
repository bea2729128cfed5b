package io.rookery.tracing.story;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.RecordTimes;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.selector.Selector;
import io.rookery.settings.TopicSettings;
import io.rookery.tracing.search.LastHeaders;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the log itself says about a record.
 *
 * @param producerId -1 if it has none
 * @param takeMillis when the broker took it, if the batch says; else -1
 * @param routes one for each route that its topic has
 */
record TracedRecord(
        @Nullable Bytes key,
        long timestamp,
        long takeMillis,
        long producerId,
        int leaderEpoch,
        boolean isTransactional,
        long expiryMillis,
        Map<String, String> headers,
        List<Routing> routes) {
    /** What a route makes of the record. */
    record Routing(RouteDefinition route, boolean isAfterStart, boolean matches, long dueMillis) {}

    static TracedRecord of(RecordCursor record, Replica replica) {
        RecordBatch batch = record.batch();
        ByteBuf key = record.key();
        return new TracedRecord(
                key == null ? null : Bytes.wrap(ByteBufUtil.getBytes(key)),
                record.timestamp(),
                batch.takeTime().orElse(-1),
                batch.producerId(),
                batch.leaderEpoch(),
                batch.isTransactional(),
                replica.policy()
                        .expiry()
                        .map(expiry -> expiry.expiryMillis(record))
                        .orElse(RecordExpiry.NEVER),
                LastHeaders.of(record),
                RouteDefinition.allIn(replica.policy().settings(TopicSettings.class)).stream()
                        .map(route -> new Routing(
                                route,
                                record.offset()
                                        >= route.start()
                                                .of(replica.id().partition())
                                                .offset(),
                                matches(route, record),
                                RecordTimes.dueMillis(record, route.delayMillis())))
                        .toList());
    }

    private static boolean matches(RouteDefinition route, RecordCursor record) {
        try {
            return route.filter().isBlank() || Selector.parse(route.filter()).matches(record);
        } catch (ApiException | IllegalArgumentException unreadable) {
            // The route is held up, and may yet copy it.
            return true;
        }
    }
}
