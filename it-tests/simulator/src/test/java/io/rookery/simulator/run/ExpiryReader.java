package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.RecordBatch;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads a partition of the routes' source from random recent offsets. By the clock of the broker that answers, it must
 * get no record that had expired when it asked, and be moved past none that is still live when the answer comes.
 */
final class ExpiryReader {
    private static final int VERSION = 12;
    private static final int FURTHEST_BACK = 20;

    private final RunContext stage;
    private final RouteCheck check;
    private final TopicPartition partition;
    private final Client client;
    private final KnownBroker leader;

    ExpiryReader(RunContext stage, RouteCheck check, TopicPartition partition) {
        this.stage = stage;
        this.check = check;
        this.partition = partition;
        client = new Client(stage, "expiry-reader");
        leader = KnownBroker.toLeader(client, partition);
    }

    void poll() {
        leader.find(broker -> {
            long from = Math.max(
                    0,
                    stage.histories().of(partition).endOffset()
                            - stage.choices().upTo(FURTHEST_BACK));
            long askedMillis = stage.cluster().clock(broker).wallMillis();
            client.send(broker, request(from), VERSION, response -> {
                response.filter(whole -> whole.errorCode() == ErrorCode.NONE)
                        .map(whole -> whole.responses().get(0).partitions().get(0))
                        .ifPresentOrElse(answer -> take(broker, from, askedMillis, answer), leader::forget);
                client.pause(1200, this::poll);
            });
        });
    }

    private FetchRequest request(long from) {
        var wanted = FetchRequest.Partition.builder()
                .partition(partition.partition())
                .fetchOffset(from)
                .partitionMaxBytes(1 << 20)
                .build();
        return FetchRequest.builder()
                .topics(List.of(new FetchRequest.Topic(partition.topic(), Uuid.ZERO, List.of(wanted))))
                .build();
    }

    private void take(int broker, long from, long askedMillis, FetchResponse.Partition answer) {
        client.note(Api.FETCH, broker, answer.errorCode());
        List<RecordBatch> batches = Batches.take(answer.records());
        if (answer.errorCode() != ErrorCode.NONE) {
            leader.forget();
        }
        Set<Long> handed = new HashSet<>();
        batches.forEach(batch -> RouteCheck.forEachRecord(batch, record -> handed.add(record.offset())));
        long next = batches.isEmpty() ? from : batches.get(batches.size() - 1).lastOffset() + 1;
        long answeredMillis = stage.cluster().clock(broker).wallMillis();
        check.committedIn(partition)
                .filter(record -> record.offset() >= from && record.offset() < next)
                .forEach(record -> {
                    boolean isHanded = handed.contains(record.offset());
                    if (isHanded && record.expiryMillis() <= askedMillis) {
                        throw new Violation("Broker %d handed out %s, which had expired", broker, record);
                    }
                    if (!isHanded && record.expiryMillis() > answeredMillis) {
                        throw new Violation(
                                "Broker %d moved a consumer past %s, which has not expired", broker, record);
                    }
                });
    }
}
