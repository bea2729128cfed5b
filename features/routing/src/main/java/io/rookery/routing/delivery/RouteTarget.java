package io.rookery.routing.delivery;

import static io.rookery.runtime.Quoting.quote;

import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.StepPlan;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** One attempt's place in its target: a producer of its own, and the next sequence number in each partition. */
final class RouteTarget {
    // A search for copies reads the target from the last known end, which should thus not lie far back.
    private static final long END_KNOWN_FOR_MILLIS = 60_000;
    // A new producer takes over long before a sequence number could wrap.
    private static final int MAX_SEQUENCE = 1 << 30;

    private static final class Position {
        int nextSequence;
        long endOffset;
        long knownUntilMillis = Long.MIN_VALUE;
    }

    private final DeliveryContext context;
    private final String name;
    private final Uuid id;
    private final Executor executor;
    private final Map<Integer, Position> positions = new HashMap<>();
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private boolean isExhausted;

    /** Throws an {@link ApiException} if there is no such topic. */
    RouteTarget(DeliveryContext context, String name, Executor executor) {
        this.context = context;
        this.name = name;
        this.executor = executor;
        id = context.cluster()
                .topic(name)
                .map(TopicState::id)
                .filter(context.cluster().topicNames()::containsKey)
                .orElseThrow(() -> missing(name));
    }

    static ApiException missing(String name) {
        return new ApiException(
                ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                "The target %s does not exist. Create it, or give the route another.".formatted(quote(name)));
    }

    boolean isUsable() {
        return !isExhausted && context.cluster().topicNames().containsKey(id);
    }

    /** The records by partition, each in their order. */
    Map<Integer, List<SourceRecord>> distribute(int sourcePartition, List<SourceRecord> records) {
        int partitions = context.cluster()
                        .topic(name)
                        .orElseThrow(() -> missing(name))
                        .partitions()
                        .lastKey()
                + 1;
        Map<Integer, List<SourceRecord>> shares = new TreeMap<>();
        for (SourceRecord record : records) {
            shares.computeIfAbsent(record.targetPartition(sourcePartition, partitions), partition -> new ArrayList<>())
                    .add(record);
        }
        return shares;
    }

    /** Finds out what a plan for these partitions must say. The stage is complete if all is known. */
    CompletionStage<?> prepare(Set<Integer> partitions) {
        List<CompletionStage<Void>> questions = new ArrayList<>();
        if (producerId == RecordBatch.NO_PRODUCER_ID) {
            questions.add(context.producerIds().next().thenAcceptAsync(granted -> producerId = granted, executor));
        }
        long nowMillis = context.clock().monotonicMillis();
        for (int partition : partitions) {
            if (position(partition).knownUntilMillis < nowMillis) {
                questions.add(context.writer()
                        .offsets(id, partition)
                        .thenAcceptAsync(offsets -> onEnd(partition, offsets.highWatermark()), executor));
            }
        }
        return Stages.all(questions);
    }

    /** Gives the records their sequence numbers. */
    StepPlan plan(RouteCursor after, Map<Integer, List<SourceRecord>> records) {
        List<StepPlan.Share> shares = new ArrayList<>();
        records.forEach((partition, share) -> {
            Position position = position(partition);
            shares.add(new StepPlan.Share(
                    partition,
                    position.nextSequence,
                    position.endOffset,
                    share.stream().map(SourceRecord::offset).toList()));
            position.nextSequence += share.size();
            isExhausted |= position.nextSequence > MAX_SEQUENCE;
        });
        return new StepPlan(after, name, id, producerId, shares);
    }

    /** Every copy that is planned from now on will lie at or above this offset. */
    void onEnd(int partition, long endOffset) {
        Position position = position(partition);
        position.endOffset = endOffset;
        position.knownUntilMillis = context.clock().monotonicMillis() + END_KNOWN_FOR_MILLIS;
    }

    private Position position(int partition) {
        return positions.computeIfAbsent(partition, unused -> new Position());
    }
}
