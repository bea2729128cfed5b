package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddOffsetsToTxnResponse;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.EndTxnResponse;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Each of its transactions writes to every partition of the topic, and commits its own number as an offset. So after a
 * restart the offset says whether the last one was committed, and the records must agree.
 */
final class Transactor extends Workload {
    private static final int ALL_REPLICAS = -1;
    private static final int TIMEOUT_MILLIS = 4000;
    private static final Set<ErrorCode> FENCED = EnumSet.of(
            ErrorCode.PRODUCER_FENCED,
            ErrorCode.INVALID_PRODUCER_EPOCH,
            ErrorCode.INVALID_TXN_STATE,
            ErrorCode.INVALID_PRODUCER_ID_MAPPING,
            ErrorCode.TRANSACTION_ABORTABLE);

    private final boolean version2;
    private final KnownBroker coordinator;
    private final GroupOffset offset;
    private final List<KnownBroker> leaders;
    private final List<Long> committed = new ArrayList<>();
    private long producerId;
    private short epoch;
    private int sequence;
    private long number;
    private boolean commitIsInDoubt;

    Transactor(RunContext stage, int version) {
        super(stage, "transactor-" + version);
        version2 = version == 2;
        coordinator = KnownBroker.toTransactions(client, client.name());
        offset = new GroupOffset(stage, client);
        leaders = RunContext.ORDERS.stream()
                .map(id -> KnownBroker.toLeader(client, id))
                .toList();
    }

    /** As a new process would, it takes the id over, which ends whatever was open. */
    @Override
    void start() {
        var request = new InitProducerIdRequest(client.name(), TIMEOUT_MILLIS, -1, (short) -1);
        client.insist(coordinator, () -> request, 4, InitProducerIdResponse::errorCode, response -> {
            client.require(response.errorCode());
            become(response.producerId(), response.producerEpoch());
            offset.fetch(fetched -> {
                if (commitIsInDoubt && fetched == number) {
                    committed.add(number);
                }
                commitIsInDoubt = false;
                requireLastCommitted(fetched);
                begin();
            });
        });
    }

    @Override
    void verify(TopicPartition partition, List<String> found) {
        requireOwnValues(
                partition,
                found,
                committed.stream().map(each -> value(each, partition)).toList());
    }

    private void begin() {
        number++;
        if (version2) {
            write(0);
            return;
        }
        var partitions = new AddPartitionsToTxnRequest.Topic(
                GroupOffset.PARTITION.topic(),
                RunContext.ORDERS.stream().map(TopicPartition::partition).toList());
        step(
                coordinator,
                () -> new AddPartitionsToTxnRequest(List.of(), client.name(), producerId, epoch, List.of(partitions)),
                3,
                response -> response.resultsByTopicV3AndBelow().get(0).resultsByPartition().stream()
                        .map(AddPartitionsToTxnResponse.Partition::partitionErrorCode)
                        .filter(code -> code != ErrorCode.OPERATION_NOT_ATTEMPTED)
                        .findFirst()
                        .orElseThrow(),
                added -> step(
                        coordinator,
                        () -> new AddOffsetsToTxnRequest(client.name(), producerId, epoch, client.name()),
                        3,
                        AddOffsetsToTxnResponse::errorCode,
                        response -> write(0)));
    }

    private void write(int index) {
        if (index == leaders.size()) {
            sequence++;
            commitOffset();
            return;
        }
        TopicPartition partition = RunContext.ORDERS.get(index);
        List<String> values = List.of(value(number, partition));
        step(
                leaders.get(index),
                () -> Batches.produce(
                        client.name(),
                        ALL_REPLICAS,
                        partition,
                        Batches.of(values).producer(producerId, epoch, sequence).transactional()),
                Batches.PRODUCE_VERSION + (version2 ? 1 : 0),
                response -> Batches.answer(response).errorCode(),
                response -> {
                    stage.histories()
                            .of(partition)
                            .requireCommitted(Batches.answer(response).baseOffset(), values);
                    write(index + 1);
                });
    }

    private void commitOffset() {
        int lostBefore = client.lostRequests();
        var position = new TxnOffsetCommitRequest.Partition(GroupOffset.PARTITION.partition(), number, -1, "");
        var request = TxnOffsetCommitRequest.builder()
                .transactionalId(client.name())
                .groupId(client.name())
                .producerId(producerId)
                .producerEpoch(epoch)
                .topics(List.of(
                        new TxnOffsetCommitRequest.Topic(GroupOffset.PARTITION.topic(), Uuid.ZERO, List.of(position))))
                .build();
        step(
                offset.coordinator(),
                () -> request,
                version2 ? 5 : 4,
                response -> response.topics().get(0).partitions().get(0).errorCode(),
                response -> client.pause(
                        200,
                        leftStrayRequest(lostBefore)
                                ? this::start
                                : () -> end(!stage.choices().oneIn(4))));
    }

    private void end(boolean commit) {
        commitIsInDoubt = commit;
        int lostBefore = client.lostRequests();
        var request = new EndTxnRequest(client.name(), producerId, epoch, commit);
        step(coordinator, () -> request, version2 ? 5 : 4, EndTxnResponse::errorCode, response -> {
            commitIsInDoubt = false;
            if (commit) {
                committed.add(number);
            }
            if (version2) {
                become(response.producerId(), response.producerEpoch());
            }
            Runnable next = leftStrayRequest(lostBefore) ? this::start : this::begin;
            offset.fetch(fetched -> {
                requireLastCommitted(fetched);
                nextRound(1500, next);
            });
        });
    }

    /** In version 1 an unanswered request could land in the next transaction, unless a new start raises the epoch. */
    private boolean leftStrayRequest(int lostBefore) {
        return !version2 && client.lostRequests() > lostBefore;
    }

    /** Starts afresh if the transaction has timed out. Now and then the process dies, with the request on its way. */
    private <R extends Response> void step(
            KnownBroker route,
            Supplier<Request<R>> request,
            int version,
            Function<R, ErrorCode> errorOf,
            Consumer<R> then) {
        if (stage.choices().oneIn(30)) {
            route.find(broker -> {
                client.send(broker, request.get(), version, unheard -> {});
                client.pause(50, this::start);
            });
            return;
        }
        client.insist(route, request, version, errorOf, response -> {
            if (FENCED.contains(errorOf.apply(response))) {
                client.backOff(this::start);
            } else {
                client.require(errorOf.apply(response));
                then.accept(response);
            }
        });
    }

    private void become(long id, short nextEpoch) {
        producerId = id;
        epoch = nextEpoch;
        sequence = 0;
    }

    private void requireLastCommitted(long fetched) {
        long last = committed.isEmpty() ? GroupOffset.NONE : committed.get(committed.size() - 1);
        if (fetched != last) {
            throw new Violation("%s last committed transaction %d, but its offset is %d", client.name(), last, fetched);
        }
    }

    private String value(long transaction, TopicPartition partition) {
        return value(transaction + "/" + partition.partition());
    }
}
