package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** The one offset that a client keeps, in a group of its own name. */
final class GroupOffset {
    static final TopicPartition PARTITION = RunContext.ORDERS.get(0);
    static final long NONE = -1;

    private static final int FETCH_VERSION = 7;

    private final RunContext stage;
    private final Client client;
    private final KnownBroker coordinator;

    GroupOffset(RunContext stage, Client client) {
        this.stage = stage;
        this.client = client;
        coordinator = KnownBroker.toGroup(client, client.name());
    }

    KnownBroker coordinator() {
        return coordinator;
    }

    /** Waits for open transactions. A deposed coordinator may answer from its past, so its answer is not taken. */
    void fetch(LongConsumer then) {
        var request = OffsetFetchRequest.builder()
                .groupId(client.name())
                .topics(List.of(
                        new OffsetFetchRequest.Topic(PARTITION.topic(), Uuid.ZERO, List.of(PARTITION.partition()))))
                .requireStable(true)
                .build();
        coordinator.find(broker -> {
            boolean current = stage.machine(broker)
                    .replica(RunContext.OFFSETS)
                    .filter(replica -> stage.histories().of(replica).isLatestLeader(replica))
                    .isPresent();
            client.send(broker, request, FETCH_VERSION, response -> {
                response.ifPresent(given -> client.note(Api.OFFSET_FETCH, broker, error(given)));
                if (current && response.map(GroupOffset::error).equals(Optional.of(ErrorCode.NONE))) {
                    then.accept(answer(response.orElseThrow()).committedOffset());
                } else {
                    coordinator.forget();
                    client.backOff(() -> fetch(then));
                }
            });
        });
    }

    private static ErrorCode error(OffsetFetchResponse response) {
        return response.errorCode() == ErrorCode.NONE ? answer(response).errorCode() : response.errorCode();
    }

    private static OffsetFetchResponse.Partition answer(OffsetFetchResponse response) {
        return response.topics().get(0).partitions().get(0);
    }
}
