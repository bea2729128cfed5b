package io.rookery.broker.produce;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProduceByTopicIdTest {
    private static final int BY_ID = 13;

    private final SimulatedCluster cluster = new SimulatedCluster(3).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(1, 2));

    @Test
    void eachTopicIsAnsweredUnderItsId() {
        var unknown = new Uuid(1, 2);

        ProduceResponse response = client.call(
                1, request(topic(idOfOrders(), TestBatches.of("kept")), topic(unknown, TestBatches.of("lost"))), BY_ID);

        assertThat(response.responses())
                .extracting(
                        ProduceResponse.Topic::topicId,
                        topic -> topic.partitionResponses().get(0).errorCode())
                .containsExactly(tuple(idOfOrders(), ErrorCode.NONE), tuple(unknown, ErrorCode.UNKNOWN_TOPIC_ID));
        assertThat(client.read(1, orders)).containsExactly("kept");
    }

    @Test
    void aZeroIdIsUnknownAndSoRetriedAlsoWhereNoTopicIsOpenToTheClient() {
        assertThat(send(1, Uuid.ZERO, TestBatches.of("early"))).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);

        SimulatedClient stranger = new SimulatedCluster(4)
                .withoutReplicationSettings()
                .with("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer")
                .with("allow.everyone.if.no.acl.found", true)
                .start(1)
                .newClient();
        var onlyAnn = new CreateAclsRequest.Creation(
                ResourceType.TOPIC.code(),
                "*",
                PatternType.LITERAL.code(),
                "User:ann",
                "*",
                AclOperation.WRITE.code(),
                Permission.ALLOW.code());
        assertThat(stranger.call(1, new CreateAclsRequest(List.of(onlyAnn)))
                        .results()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);

        assertThat(SimulatedClient.only(stranger.call(1, request(topic(Uuid.ZERO, TestBatches.of("early"))), BY_ID))
                        .errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
    }

    @Test
    void aTopicThatIsCreatedAgainDoesNotPassForTheOldOne() {
        Uuid old = idOfOrders();
        client.call(
                client.controller(),
                DeleteTopicsRequest.builder()
                        .topicNames(List.of("orders"))
                        .timeoutMs(5000)
                        .build(),
                4);
        client.create("orders", List.of(1, 2));

        assertThat(send(1, old, TestBatches.of("late"))).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        assertThat(client.read(1, orders)).isEmpty();
    }

    @Test
    void noBatchOvertakesOneThatWasRefusedBeforeTheIdWasKnown() {
        int controller = client.controller();
        int late = controller % 3 + 1;
        cluster.network.cut(SimulatedCluster.host(controller), SimulatedCluster.host(late));
        var assignment = new CreateTopicsRequest.Assignment(0, List.of(late));
        Uuid id = client.call(
                        controller,
                        CreateTopicsRequest.builder()
                                .timeoutMs(100)
                                .topics(List.of(new CreateTopicsRequest.Topic(
                                        "new", -1, (short) -1, List.of(assignment), List.of(), Uuid.ZERO)))
                                .build())
                .topics()
                .get(0)
                .topicId();
        assertThat(id.isZero()).isFalse();
        assertThat(send(late, id, TestBatches.idempotent(9, 0, 0, "first"))).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        cluster.heal();
        cluster.runUntil(() -> client.metadata(late).topics().size() == 2);

        assertThat(send(late, id, TestBatches.idempotent(9, 0, 1, "second"))).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(send(late, id, TestBatches.idempotent(9, 0, 0, "first"))).isEqualTo(ErrorCode.NONE);
        assertThat(send(late, id, TestBatches.idempotent(9, 0, 1, "second"))).isEqualTo(ErrorCode.NONE);
    }

    private ErrorCode send(int broker, Uuid id, ByteBuf batch) {
        return SimulatedClient.only(client.call(broker, request(topic(id, batch)), BY_ID))
                .errorCode();
    }

    private Uuid idOfOrders() {
        return client.metadata(1).topics().get(0).topicId();
    }

    private static ProduceRequest request(ProduceRequest.Topic... topics) {
        return new ProduceRequest(null, (short) ALL, 5000, List.of(topics));
    }

    private ProduceRequest.Topic topic(Uuid id, ByteBuf batch) {
        return SimulatedClient.produceRequest(orders, ALL, batch).topicData().get(0).toBuilder()
                .topicId(id)
                .build();
    }
}
