package io.rookery.broker.simulator;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes with acks=1 and never retries. Such records may be lost, and give deposed leaders tails to cut. */
final class Scribbler extends Workload {
    private final Map<TopicPartition, Route> leaders = new HashMap<>();
    private int written;

    Scribbler(Stage stage) {
        super(stage, "scribbler");
    }

    @Override
    void start() {
        TopicPartition partition =
                stage.dice().oneIn(2) ? Stage.SCRATCH : stage.dice().pick(Stage.ORDERS);
        Route leader = leaders.computeIfAbsent(partition, id -> Route.toLeader(client, id));
        leader.tryToFind(broker -> write(partition, leader, broker), this::next);
    }

    private void write(TopicPartition partition, Route leader, int broker) {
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
