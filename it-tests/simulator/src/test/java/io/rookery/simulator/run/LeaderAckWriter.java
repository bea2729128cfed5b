package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes with acks=1 and never retries. Such records may be lost, and give deposed leaders tails to cut. */
final class LeaderAckWriter extends Workload {
    private final Map<TopicPartition, KnownBroker> leaders = new HashMap<>();
    private int written;

    LeaderAckWriter(RunContext stage) {
        super(stage, "scribbler");
    }

    @Override
    void start() {
        TopicPartition partition =
                stage.choices().oneIn(2) ? RunContext.SCRATCH : stage.choices().pick(RunContext.ORDERS);
        KnownBroker leader = leaders.computeIfAbsent(partition, id -> KnownBroker.toLeader(client, id));
        leader.tryToFind(broker -> write(partition, leader, broker), this::next);
    }

    private void write(TopicPartition partition, KnownBroker leader, int broker) {
        var request = Batches.produce(null, 1, partition, Batches.of(List.of(value(written++))));
        client.send(broker, request, Batches.PRODUCE_VERSION, response -> {
            Optional<ErrorCode> error = response.map(Batches::answer).map(ProduceResponse.Partition::errorCode);
            error.ifPresent(code -> client.note(Api.PRODUCE, broker, code));
            if (!error.equals(Optional.of(ErrorCode.NONE))) {
                leader.forget();
            }
            next();
        });
    }

    private void next() {
        nextRound(500, this::start);
    }
}
