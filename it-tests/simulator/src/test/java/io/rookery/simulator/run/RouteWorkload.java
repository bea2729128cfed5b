package io.rookery.simulator.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.EndTxnResponse;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.protocol.records.TestBatches;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Writes records with keys, regions, delays and expiry to the source of the run's routes, some in transactions. It
 * sends each once and need not know its fate, since {@link RouteCheck} goes by what the source has committed.
 */
final class RouteWorkload extends Workload {
    private static final int ALL_REPLICAS = -1;
    private static final int TRANSACTION_TIMEOUT_MILLIS = 3000;
    private static final int HOUR_MILLIS = 3_600_000;

    private final SeededChoices choices;
    private final RouteCheck check;
    private final KnownBroker coordinator;
    private final List<KnownBroker> leaders;
    private int written;

    RouteWorkload(RunContext stage) {
        super(stage, "router");
        choices = stage.choices();
        check = new RouteCheck(stage);
        coordinator = KnownBroker.toTransactions(client, client.name());
        leaders = stage.routed().sources().stream()
                .map(id -> KnownBroker.toLeader(client, id))
                .toList();
    }

    @Override
    void start() {
        new ExpiryReader(stage, check, choices.pick(stage.routed().sources())).poll();
        round();
    }

    @Override
    Optional<String> complaint() {
        return super.complaint().or(check::complaint);
    }

    private void round() {
        if (choices.oneIn(4)) {
            transact();
        } else {
            write(
                    partition -> Batches.produce(null, ALL_REPLICAS, partition, batch()),
                    Batches.PRODUCE_VERSION,
                    this::endRound);
        }
    }

    private void endRound(boolean succeeded) {
        if (succeeded) {
            nextRound(700, this::round);
        } else {
            client.backOff(this::round);
        }
    }

    // The pause keeps the transaction open while records around it fall due.
    private void transact() {
        var request = new InitProducerIdRequest(client.name(), TRANSACTION_TIMEOUT_MILLIS, -1, (short) -1);
        client.insist(coordinator, () -> request, 4, InitProducerIdResponse::errorCode, producer -> {
            client.require(producer.errorCode());
            write(
                    partition -> Batches.produce(
                            client.name(),
                            ALL_REPLICAS,
                            partition,
                            batch().producer(producer.producerId(), producer.producerEpoch(), 0)
                                    .transactional()),
                    Batches.PRODUCE_VERSION + 1,
                    acknowledged -> client.pause(400, () -> end(producer, acknowledged && !choices.oneIn(3))));
        });
    }

    private void end(InitProducerIdResponse producer, boolean commit) {
        var request = new EndTxnRequest(client.name(), producer.producerId(), producer.producerEpoch(), commit);
        client.insist(
                coordinator,
                () -> request,
                5,
                EndTxnResponse::errorCode,
                response -> endRound(response.errorCode() == ErrorCode.NONE));
    }

    private void write(Function<TopicPartition, ProduceRequest> request, int version, Consumer<Boolean> then) {
        int index = choices.between(0, leaders.size() - 1);
        KnownBroker leader = leaders.get(index);
        leader.find(broker ->
                client.send(broker, request.apply(stage.routed().sources().get(index)), version, response -> {
                    Optional<ErrorCode> error =
                            response.map(answer -> Batches.answer(answer).errorCode());
                    error.ifPresent(code -> client.note(Api.PRODUCE, broker, code));
                    boolean acknowledged = error.equals(Optional.of(ErrorCode.NONE));
                    if (!acknowledged) {
                        leader.forget();
                    }
                    then.accept(acknowledged);
                }));
    }

    private BatchBuilder batch() {
        var batch = new BatchBuilder(Compression.of(Codec.NONE));
        for (int left = choices.between(1, 6); left > 0; left--) {
            var record = new RouteCheck.Sent(
                    choices.oneIn(4) ? null : choices.pick(RouteCheck.KEYS),
                    value(written++),
                    headers(),
                    stage.simulation().monotonicMillis());
            check.noteSent(record);
            batch.add(
                    TestBatches.TIMESTAMP,
                    record.key() == null ? null : Unpooled.copiedBuffer(record.key(), UTF_8),
                    Unpooled.copiedBuffer(record.value(), UTF_8),
                    record.headers().stream()
                            .map(header -> header.split("="))
                            .map(parts -> RecordHeader.of(parts[0], parts[1]))
                            .toList());
        }
        return batch;
    }

    private List<String> headers() {
        List<String> headers = new ArrayList<>(List.of("region=" + (choices.oneIn(3) ? "us" : "eu")));
        switch (choices.between(0, 3)) {
            case 0 -> headers.add("rookery-delay-ms=" + (choices.oneIn(40) ? HOUR_MILLIS : choices.between(0, 2500)));
            // Whole seconds, past ones too, make records of different batches due together.
            case 1 ->
                headers.add("rookery-deliver-at="
                        + (stage.simulation().wallMillis() / 1000 + choices.between(-1, 3)) * 1000);
            default -> {}
        }
        if (choices.oneIn(4)) {
            headers.add("rookery-ttl-ms=" + (choices.oneIn(4) ? HOUR_MILLIS : choices.upTo(3000) - 1));
        }
        return headers;
    }
}
