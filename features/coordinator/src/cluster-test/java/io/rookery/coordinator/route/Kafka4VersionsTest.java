package io.rookery.coordinator.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.ListTransactionsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the versions of Kafka 4 add to the coordinators' APIs. */
class Kafka4VersionsTest {
    private static final Uuid UNKNOWN = new Uuid(1, 2);

    private final SimulatedCluster cluster = new SimulatedCluster(4)
            .with("offsets.topic.num.partitions", 1)
            .with("transaction.state.log.num.partitions", 1)
            .withoutReplicationSettings()
            .start(1);
    private final SimulatedClient client = cluster.newClient();
    private Uuid orders = Uuid.ZERO;

    @BeforeEach
    void startCoordinators() {
        client.create("orders", List.of(1));
        orders = client.metadata(1).topics().get(0).topicId();
        client.call(1, FindCoordinatorRequest.builder().key("g").build(), 1);
        client.call(
                1, FindCoordinatorRequest.builder().key("t").keyType((byte) 1).build(), 1);
        cluster.simulation.runFor(1000);
    }

    @Test
    void offsetsAreCommittedAndFetchedByTopicId() {
        var offset = List.of(
                OffsetCommitRequest.Partition.builder().committedOffset(7).build());
        var commit = OffsetCommitRequest.builder()
                .groupId("g")
                .topics(List.of(
                        new OffsetCommitRequest.Topic("", UNKNOWN, offset),
                        new OffsetCommitRequest.Topic("", orders, offset)));

        assertThat(client.call(1, commit.build(), 10).topics())
                .extracting(
                        OffsetCommitResponse.Topic::topicId,
                        topic -> topic.partitions().get(0).errorCode())
                .containsExactly(tuple(orders, ErrorCode.NONE), tuple(UNKNOWN, ErrorCode.UNKNOWN_TOPIC_ID));
        assertThat(fetch(null)).containsExactly(orders + " 7 NONE");
        assertThat(fetch(List.of(
                        new OffsetFetchRequest.Topic("", UNKNOWN, List.of(0)),
                        new OffsetFetchRequest.Topic("", orders, List.of(0)))))
                .containsExactly(orders + " 7 NONE", UNKNOWN + " -1 UNKNOWN_TOPIC_ID");
    }

    @Test
    void aTransactionCommitsOffsetsByTopicId() {
        InitProducerIdResponse producer = init("t");
        var offset = List.of(
                TxnOffsetCommitRequest.Partition.builder().committedOffset(7).build());
        var commit = TxnOffsetCommitRequest.builder()
                .transactionalId("t")
                .groupId("g")
                .producerId(producer.producerId())
                .producerEpoch(producer.producerEpoch())
                .topics(List.of(
                        new TxnOffsetCommitRequest.Topic("", UNKNOWN, offset),
                        new TxnOffsetCommitRequest.Topic("", orders, offset)));

        assertThat(client.call(1, commit.build(), 6).topics())
                .extracting(
                        TxnOffsetCommitResponse.Topic::topicId,
                        topic -> topic.partitions().get(0).errorCode())
                .containsExactly(tuple(orders, ErrorCode.NONE), tuple(UNKNOWN, ErrorCode.UNKNOWN_TOPIC_ID));
        client.call(1, new EndTxnRequest("t", producer.producerId(), producer.producerEpoch(), true));
        cluster.runUntil(() -> fetch(null).equals(List.of(orders + " 7 NONE")));
    }

    @Test
    void anUnknownGroupIsNotFoundFromVersionSix() {
        var request = new DescribeGroupsRequest(List.of("g"), false);

        assertThat(client.call(1, request, 5).groups().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(client.call(1, request, 6).groups().get(0).errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
    }

    @Test
    void transactionsAreListedByAPatternOfTheWholeId() {
        init("shop-1");
        init("workshop-1");

        assertThat(list("shop-.*").transactionStates())
                .extracting(ListTransactionsResponse.State::transactionalId)
                .containsExactly("shop-1");
        assertThat(list("").transactionStates()).hasSize(2);
        assertThat(list("(").errorCode()).isEqualTo(ErrorCode.INVALID_REGULAR_EXPRESSION);
    }

    private ListTransactionsResponse list(String pattern) {
        return client.call(
                1,
                ListTransactionsRequest.builder()
                        .transactionalIdPattern(pattern)
                        .build());
    }

    private InitProducerIdResponse init(String id) {
        return client.call(
                1,
                InitProducerIdRequest.builder()
                        .transactionalId(id)
                        .transactionTimeoutMs(10_000)
                        .build());
    }

    private List<String> fetch(@Nullable List<OffsetFetchRequest.Topic> topics) {
        var request = OffsetFetchRequest.builder().groups(List.of(new OffsetFetchRequest.Group("g", null, -1, topics)));
        return client.call(1, request.build(), 10).groups().get(0).topics().stream()
                .map(topic -> "%s %d %s"
                        .formatted(
                                topic.topicId(),
                                topic.partitions().get(0).committedOffset(),
                                topic.partitions().get(0).errorCode()))
                .toList();
    }
}
