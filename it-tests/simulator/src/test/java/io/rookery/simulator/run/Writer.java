package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.ProduceResponse;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.IntStream;

/** An idempotent producer that keeps up to five batches in flight, and never gives one up. */
final class Writer extends Workload {
    private static final int WINDOW = 5;
    private static final int ALL_REPLICAS = -1;

    private record Batch(int sequence, List<String> values) {}

    private final TopicPartition partition;
    private final KnownBroker leader;
    private final List<String> written = new ArrayList<>();
    private final Queue<Batch> unacknowledged = new ArrayDeque<>();
    private long producerId;
    private int attempt;

    Writer(RunContext stage, TopicPartition partition) {
        super(stage, "writer-" + partition);
        this.partition = partition;
        leader = KnownBroker.toLeader(client, partition);
    }

    @Override
    void start() {
        client.insist(
                leader,
                () -> InitProducerIdRequest.builder().transactionalId(null).build(),
                4,
                InitProducerIdResponse::errorCode,
                response -> {
                    client.require(response.errorCode());
                    producerId = response.producerId();
                    write();
                });
    }

    @Override
    void verify(TopicPartition id, List<String> found) {
        requireOwnValues(id, found, id.equals(partition) ? written : List.of());
    }

    private void write() {
        for (int batches = stage.choices().upTo(WINDOW); batches > 0; batches--) {
            int sequence = written.size();
            List<String> values = IntStream.range(
                            sequence, sequence + stage.choices().between(1, 3))
                    .mapToObj(this::value)
                    .toList();
            written.addAll(values);
            unacknowledged.add(new Batch(sequence, values));
        }
        sendAll();
    }

    private void sendAll() {
        int current = attempt;
        leader.find(broker -> unacknowledged.forEach(batch -> client.send(
                broker,
                Batches.produce(
                        null,
                        ALL_REPLICAS,
                        partition,
                        Batches.of(batch.values()).producer(producerId, (short) 0, batch.sequence())),
                Batches.PRODUCE_VERSION,
                response -> answered(current, broker, batch, response.map(Batches::answer)))));
    }

    private void answered(int ofAttempt, int broker, Batch batch, Optional<ProduceResponse.Partition> answer) {
        answer.ifPresent(given -> client.note(Api.PRODUCE, broker, given.errorCode()));
        Optional<Long> offset =
                answer.filter(given -> given.errorCode() == ErrorCode.NONE).map(ProduceResponse.Partition::baseOffset);
        offset.ifPresent(at -> stage.histories().of(partition).requireCommitted(at, batch.values()));
        if (ofAttempt != attempt) {
            return;
        }
        if (offset.isEmpty()) {
            attempt++;
            leader.forget();
            client.backOff(this::sendAll);
        } else if (unacknowledged.remove(batch) && unacknowledged.isEmpty()) {
            nextRound(partition.equals(RunContext.JOBS) ? 1500 : 700, this::write);
        }
    }
}
