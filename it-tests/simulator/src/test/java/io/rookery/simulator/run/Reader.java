package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** A read_committed consumer of one partition, from its start. */
final class Reader {
    private static final int VERSION = 12;
    private static final byte READ_COMMITTED = 1;

    private final RunContext stage;
    private final Client client;
    private final TopicPartition partition;
    private final KnownBroker leader;
    private final List<String> values = new ArrayList<>();
    private long position;
    private int longestPauseMillis;

    Reader(RunContext stage, String name, TopicPartition partition, int longestPauseMillis) {
        this.stage = stage;
        this.client = new Client(stage, name + "-" + partition.partition());
        this.partition = partition;
        this.longestPauseMillis = longestPauseMillis;
        leader = KnownBroker.toLeader(client, partition);
    }

    TopicPartition partition() {
        return partition;
    }

    Client client() {
        return client;
    }

    List<String> values() {
        return values;
    }

    /** It cannot get there while a transaction hangs. */
    boolean isAtEnd() {
        return position == stage.histories().of(partition).endOffset();
    }

    void hurry() {
        longestPauseMillis = 0;
    }

    void poll() {
        client.insist(leader, this::request, VERSION, Reader::error, response -> {
            // Only a deposed leader can lack the position, and a real client's leader epoch would keep it away.
            if (error(response) == ErrorCode.OFFSET_OUT_OF_RANGE) {
                leader.forget();
                client.backOff(this::poll);
                return;
            }
            client.require(error(response));
            take(answer(response));
            client.pause(longestPauseMillis, this::poll);
        });
    }

    private FetchRequest request() {
        var wanted = FetchRequest.Partition.builder()
                .partition(partition.partition())
                .fetchOffset(position)
                .partitionMaxBytes(stage.choices().pick(List.of(500, 1 << 20)))
                .build();
        return FetchRequest.builder()
                .maxWaitMs(500)
                .minBytes(1)
                .isolationLevel(READ_COMMITTED)
                .topics(List.of(new FetchRequest.Topic(partition.topic(), Uuid.ZERO, List.of(wanted))))
                .build();
    }

    private void take(FetchResponse.Partition answer) {
        List<FetchResponse.AbortedTransaction> aborted =
                new ArrayList<>(Objects.requireNonNullElse(answer.abortedTransactions(), List.of()));
        for (RecordBatch batch : Batches.take(answer.records())) {
            if (!batch.hasValidChecksum()) {
                throw new Violation("%s was sent a damaged batch at offset %d", client.name(), position);
            }
            Predicate<FetchResponse.AbortedTransaction> covers =
                    each -> each.producerId() == batch.producerId() && each.firstOffset() <= batch.lastOffset();
            if (batch.isControl()) {
                Marker.in(batch).filter(marker -> !marker.commits()).ifPresent(abort -> aborted.removeIf(covers));
            } else if (aborted.stream().noneMatch(covers)) {
                List<String> read = TestBatches.values(batch.buffer());
                stage.histories().of(partition).requireCommitted(batch.baseOffset(), read);
                values.addAll(read);
            }
            position = batch.lastOffset() + 1;
        }
    }

    private static ErrorCode error(FetchResponse response) {
        return response.errorCode() == ErrorCode.NONE ? answer(response).errorCode() : response.errorCode();
    }

    private static FetchResponse.Partition answer(FetchResponse response) {
        return response.responses().get(0).partitions().get(0);
    }
}
