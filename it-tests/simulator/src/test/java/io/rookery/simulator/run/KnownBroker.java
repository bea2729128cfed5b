package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.ToIntFunction;

/** The broker that a client believes to hold some role. It asks any broker again after an error, and may be misled. */
final class KnownBroker {
    private static final int UNKNOWN = -1;
    private static final int METADATA_VERSION = 12;
    private static final int FIND_COORDINATOR_VERSION = 3;

    private final Client client;
    private final Consumer<IntConsumer> lookUp;
    private int broker = UNKNOWN;

    private <R extends Response> KnownBroker(Client client, Request<R> question, int version, ToIntFunction<R> answer) {
        this.client = client;
        lookUp = then -> client.send(
                client.anyBroker(),
                question,
                version,
                response -> then.accept(response.map(answer::applyAsInt).orElse(UNKNOWN)));
    }

    static KnownBroker toLeader(Client client, TopicPartition id) {
        var question = MetadataRequest.builder()
                .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, id.topic())))
                .build();
        return new KnownBroker(
                client,
                question,
                METADATA_VERSION,
                response -> response.topics().get(0).partitions().stream()
                        .filter(partition -> partition.partitionIndex() == id.partition())
                        .mapToInt(MetadataResponse.Partition::leaderId)
                        .findFirst()
                        .orElse(UNKNOWN));
    }

    static KnownBroker toController(Client client) {
        return new KnownBroker(
                client,
                MetadataRequest.builder().topics(List.of()).build(),
                METADATA_VERSION,
                MetadataResponse::controllerId);
    }

    static KnownBroker toGroup(Client client, String group) {
        return toCoordinator(client, 0, group);
    }

    static KnownBroker toTransactions(Client client, String transactionalId) {
        return toCoordinator(client, 1, transactionalId);
    }

    private static KnownBroker toCoordinator(Client client, int keyType, String key) {
        return new KnownBroker(
                client,
                new FindCoordinatorRequest(key, (byte) keyType, List.of()),
                FIND_COORDINATOR_VERSION,
                response -> response.errorCode() == ErrorCode.NONE ? response.nodeId() : UNKNOWN);
    }

    /** Keeps asking until some broker names one. */
    void find(IntConsumer then) {
        tryToFind(then, () -> client.backOff(() -> find(then)));
    }

    void tryToFind(IntConsumer then, Runnable otherwise) {
        if (broker != UNKNOWN) {
            then.accept(broker);
            return;
        }
        lookUp.accept(named -> {
            broker = named;
            if (named == UNKNOWN) {
                otherwise.run();
            } else {
                then.accept(named);
            }
        });
    }

    void forget() {
        broker = UNKNOWN;
    }
}
