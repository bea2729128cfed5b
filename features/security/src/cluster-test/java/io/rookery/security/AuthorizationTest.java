package io.rookery.security;

import static io.rookery.protocol.ErrorCode.NONE;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Address;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Coded;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AuthorizationTest {
    private final GuardedCluster guarded = new GuardedCluster().start(1, 2);
    private final SimulatedCluster cluster = guarded.cluster;
    private final SimulatedClient guest = guarded.guest;
    private final TopicPartition orders = guarded.operator.create("orders", List.of(2, 1));

    @Test
    void aGrantReachesEveryBrokerAndEndsWhenItIsRemoved() {
        assertThat(guest.produce(2, orders, -1, "early")).isEqualTo("TOPIC_AUTHORIZATION_FAILED@-1");
        guarded.add("ALLOW WRITE TOPIC ord...");
        assertThat(guest.produce(2, orders, -1, "allowed")).isEqualTo("NONE@0");
        assertThat(only(guest.fetch(2, fetchRequest(position(orders, 0)))).errorCode())
                .isEqualTo(TOPIC_AUTHORIZATION_FAILED);
        guarded.remove("ALLOW WRITE TOPIC ord...");

        assertThat(guest.produce(2, orders, -1, "late")).isEqualTo("TOPIC_AUTHORIZATION_FAILED@-1");
        assertThat(cluster.logOn(1, orders)).containsExactly("allowed");
    }

    @Test
    void aStartingBrokerAnswersNothingBeforeItKnowsTheDenials() {
        guarded.add("DENY WRITE TOPIC orders");
        cluster.stop(2);

        var started =
                cluster.with("allow.everyone.if.no.acl.found", true).launch(2).toCompletableFuture();
        cluster.runUntil(() -> cluster.network.isBound(new Address(SimulatedCluster.host(2), SimulatedCluster.PORT)));
        List<CompletableFuture<String>> attempts = new ArrayList<>();

        while (!started.isDone()) {
            attempts.add(guest.startProduce(2, orders, 1, TestBatches.of("early")));
            cluster.simulation.runTasks(20);
        }
        cluster.runUntil(() -> attempts.stream().allMatch(CompletableFuture::isDone));

        assertThat(attempts).map(CompletableFuture::join).containsOnly("TOPIC_AUTHORIZATION_FAILED@-1");
    }

    @Test
    void aclsAreStoredAsKafkaStoresThem() {
        guarded.add("ALLOW ALL TRANSACTIONAL_ID pay...", "ALLOW ALL GROUP billing");

        String json = GuardedCluster.allowAllFrom(GuardedCluster.GUEST);
        assertThat(cluster.zooKeeper.text("/kafka-acl-extended/prefixed/TransactionalId/pay"))
                .contains(json);
        assertThat(cluster.zooKeeper.text("/kafka-acl/Group/billing")).contains(json);
        assertThat(onlyNoticeIn("/kafka-acl-changes")).contains("GROUP:billing");
        assertThat(onlyNoticeIn("/kafka-acl-extended-changes"))
                .contains(
                        "{\"version\":1,\"resourceType\":\"TRANSACTIONAL_ID\",\"name\":\"pay\",\"patternType\":\"PREFIXED\"}");
        guarded.remove("ALLOW ALL GROUP billing");
        assertThat(cluster.zooKeeper.text("/kafka-acl/Group/billing")).isEmpty();
    }

    @Test
    void twoBrokersThatChangeOneResourceAtOnceLoseNothing() {
        var first = guarded.operator.send(
                1, new CreateAclsRequest(List.of(GuardedCluster.acl("ALLOW READ TOPIC orders"))), 3);
        var second = guarded.operator.send(
                2, new CreateAclsRequest(List.of(GuardedCluster.acl("ALLOW WRITE TOPIC orders"))), 3);
        cluster.runUntil(() -> first.isDone() && second.isDone());

        assertThat(cluster.zooKeeper.text("/kafka-acl/Topic/orders").orElseThrow())
                .contains("Read", "Write");
    }

    @Test
    void aBadAclIsRefusedAloneWithItsCause() {
        var created = guarded.operator.call(
                1,
                new CreateAclsRequest(List.of(
                        GuardedCluster.acl("ALLOW READ GROUP a/b"),
                        GuardedCluster.acl("ALLOW ALTER CLUSTER mine"),
                        GuardedCluster.acl("ALLOW READ TOPIC orders").toBuilder()
                                .principal("bob")
                                .build(),
                        GuardedCluster.acl("ALLOW READ TOPIC orders").toBuilder()
                                .operation(Coded.ANY)
                                .build(),
                        GuardedCluster.acl("ALLOW READ TOPIC orders"))));

        assertThat(created.results())
                .satisfiesExactly(
                        result -> assertThat(result.errorMessage()).contains("slash"),
                        result -> assertThat(result.errorMessage()).contains("kafka-cluster"),
                        result -> assertThat(result.errorMessage()).contains("User:NAME"),
                        result -> assertThat(result.errorMessage()).contains("operation"),
                        result -> assertThat(result.errorCode()).isEqualTo(NONE));
    }

    @Test
    void aZnodeThatCannotBeReadDeniesWhatItCovers() {
        guarded.add("ALLOW ALL TOPIC *");
        guarded.store("/kafka-acl/Topic/orders", "{\"version\":2}");
        guarded.store("/kafka-acl-changes/acl_changes_by_hand", "not a notice");

        assertThat(guest.produce(2, orders, 1, "v")).isEqualTo("TOPIC_AUTHORIZATION_FAILED@-1");
    }

    @Test
    void aChangeThatWasNeverAnnouncedIsFoundAfterAnExpiredSession() {
        guarded.store("/kafka-acl/Topic/orders", GuardedCluster.allowAllFrom(GuardedCluster.GUEST));
        assertThat(guest.metadata(2).topics()).isEmpty();
        cluster.session(2).cutOff();
        cluster.simulation.runFor(30_000);
        cluster.heal();
        cluster.simulation.runFor(10_000);

        assertThat(guest.metadata(2).topics()).hasSize(1);
    }

    @Test
    void anIdleFetchSessionLosesATopicWithTheRight() {
        guarded.add("ALLOW READ TOPIC orders");
        int session = guest.fetch(2, fetchRequest(position(orders, 0)).sessionEpoch(0))
                .sessionId();
        assertThat(guest.fetch(2, fetchRequest().sessionId(session).sessionEpoch(1))
                        .responses())
                .isEmpty();
        guarded.remove("ALLOW READ TOPIC orders");

        assertThat(only(guest.fetch(2, fetchRequest().sessionId(session).sessionEpoch(2)))
                        .errorCode())
                .isEqualTo(TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void aReaderCannotPassForAFollower() {
        guarded.add("ALLOW ALL TOPIC orders");

        assertThat(only(guest.fetch(2, fetchRequest(position(orders, 0)).replicaId(1)))
                        .errorCode())
                .isEqualTo(TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void theAllowedPartOfAWriteIsServed() {
        TopicPartition wages = guarded.operator.create("wages", List.of(2));
        guarded.add("ALLOW WRITE TOPIC *", "DENY WRITE TOPIC wages");
        var topics = Stream.of(wages, orders)
                .flatMap(id ->
                        SimulatedClient.produceRequest(id, 1, TestBatches.at(cluster.simulation.wallMillis(), "v"))
                                .topicData()
                                .stream())
                .toList();

        assertThat(guest.call(2, new ProduceRequest(null, (short) 1, 1000, topics))
                        .responses())
                .extracting(topic ->
                        topic.name() + " " + topic.partitionResponses().get(0).errorCode())
                .containsExactlyInAnyOrder("orders NONE", "wages TOPIC_AUTHORIZATION_FAILED");
        assertThat(cluster.logOn(2, wages)).isEmpty();
    }

    @Test
    void metadataNeitherShowsNorCreatesWithoutTheRight() {
        Uuid id = guarded.operator.metadata(1).topics().get(0).topicId();
        guarded.add("ALLOW DESCRIBE TOPIC seen...", "ALLOW CREATE TOPIC seen-new");

        assertThat(ask(new MetadataRequest.Topic(id, null)))
                .extracting("errorCode", "name")
                .containsExactly(TOPIC_AUTHORIZATION_FAILED, null);
        assertThat(Stream.of("orders", "missing", "seen-missing")
                        .map(name -> ask(named(name)).errorCode()))
                .containsOnly(TOPIC_AUTHORIZATION_FAILED);
        ask(named("seen-new"));
        cluster.simulation.runFor(100);

        assertThat(ask(named("seen-new")).topicAuthorizedOperations())
                .isEqualTo(AclOperation.DESCRIBE.bits() | AclOperation.CREATE.bits());
        assertThat(guarded.operator.metadata(1).topics())
                .extracting("name")
                .containsExactlyInAnyOrder("orders", "seen-new");
    }

    @Test
    void aTopicIsDeletedInOldVersionsToo() {
        guarded.add("ALLOW DELETE TOPIC orders");
        var request = new DeleteTopicsRequest(List.of(), List.of("orders", "other"), 10_000);

        assertThat(guest.call(1, request, 3).responses())
                .extracting("errorCode")
                .containsExactly(NONE, TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void aPatternMatchesOnlyTheTopicsThatItsMemberMayDescribe() {
        guarded.operator.create("wages", List.of(1));
        guarded.add("ALLOW READ GROUP app", "ALLOW READ TOPIC orders");
        var find = FindCoordinatorRequest.builder().key("app").build();
        guest.call(1, find, 0);
        cluster.simulation.runFor(1000);
        int coordinator = guest.call(1, find, 0).nodeId();
        var heartbeat = ConsumerGroupHeartbeatRequest.builder().groupId("app").memberId("one");
        var joined = guest.call(
                coordinator,
                heartbeat
                        .subscribedTopicRegex("[a-z]+")
                        .rebalanceTimeoutMs(1000)
                        .topicPartitions(List.of())
                        .build());
        assertThat(joined.assignment().topicPartitions()).hasSize(1);
        guarded.add("ALLOW READ TOPIC wages");

        assertThat(guest.call(
                                coordinator,
                                heartbeat
                                        .memberEpoch(joined.memberEpoch())
                                        .topicPartitions(null)
                                        .build())
                        .assignment()
                        .topicPartitions())
                .hasSize(2);
    }

    private Optional<String> onlyNoticeIn(String folder) {
        List<String> names = cluster.simulation.resultOf(cluster.session(1).children(folder));
        assertThat(names).singleElement().asString().matches("acl_changes_\\d{10}");
        return cluster.zooKeeper.text(folder + "/" + names.get(0));
    }

    private MetadataResponse.Topic ask(MetadataRequest.Topic topic) {
        var request = MetadataRequest.builder()
                .topics(List.of(topic))
                .allowAutoTopicCreation(true)
                .includeTopicAuthorizedOperations(true);
        return guest.call(1, request.build()).topics().get(0);
    }

    private static MetadataRequest.Topic named(String name) {
        return new MetadataRequest.Topic(Uuid.ZERO, name);
    }
}
