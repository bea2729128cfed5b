package io.rookery.plugins;

import static io.rookery.plugins.SamplePlugins.DENIED;
import static io.rookery.plugins.SamplePlugins.SEEN;
import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.route.AuthorizedOperations;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PluginAuthorizerTest {
    private final SimulatedCluster cluster = new SimulatedCluster(4)
            .withoutReplicationSettings()
            .with("authorizer.class.name", SamplePlugins.Rules.class.getName())
            .with("authorizer.sample.url", "here")
            .with("group.consumer.assignment.interval.ms", 0)
            .with("offsets.topic.num.partitions", 1)
            .with("rookery.trace.enable", true)
            .with("rookery.trace.topic.num.partitions", 1);
    private SimulatedClient client;

    @BeforeEach
    void start() {
        SamplePlugins.reset();
        client = cluster.start(1).newClient();
    }

    @Test
    void itGetsTheOriginalSettingsAndIsClosedWithTheBroker() {
        cluster.simulation.resultOf(cluster.beginStop(1));
        cluster.simulation.runReady();

        assertThat(SEEN).containsExactly("configured 1 here", "closed");
    }

    @Test
    void eachRequestIsDecidedAfreshAndAFailureDenies() {
        TopicPartition orders = create("orders");

        assertThat(client.produce(1, orders, ALL, "a")).isEqualTo("NONE@0");
        DENIED.add("WRITE orders");
        assertThat(client.produce(1, orders, ALL, "b")).isEqualTo("TOPIC_AUTHORIZATION_FAILED@-1");
        DENIED.clear();
        assertThat(client.produce(1, orders, ALL, "c")).isEqualTo("NONE@1");
        assertThat(client.produce(1, new TopicPartition("broken", 0), ALL, "d"))
                .isEqualTo("TOPIC_AUTHORIZATION_FAILED@-1");
    }

    @Test
    void pipelinedWritesKeepTheirOrderAndThoseWithoutAnAnswerOutliveTheirConnection() {
        cluster.start(2);
        TopicPartition orders = client.create("orders", List.of(1, 2));
        cluster.awaitLeader(orders, 1);
        List<String> values = IntStream.range(0, 40).mapToObj(String::valueOf).toList();

        values.forEach(value -> client.send(1, SimulatedClient.produceRequest(orders, 0, TestBatches.of(value)), 9));
        cluster.runUntil(() -> !cluster.logOn(1, orders).isEmpty());
        client.close();

        cluster.runUntil(() -> cluster.logOn(2, orders).size() == values.size());
        assertThat(cluster.logOn(2, orders)).isEqualTo(values);
    }

    @Test
    void aFetchSessionLosesATopicThatItsRequestsNoLongerName() {
        TopicPartition orders = create("orders");
        int session = client.fetch(
                        1,
                        SimulatedClient.fetchRequest(SimulatedClient.position(orders, 0))
                                .sessionEpoch(0))
                .sessionId();
        for (int epoch = 1; epoch < 100; epoch++) {
            assertThat(client.fetch(
                                    1,
                                    SimulatedClient.fetchRequest()
                                            .sessionId(session)
                                            .sessionEpoch(epoch))
                            .responses())
                    .isEmpty();
        }

        DENIED.add("READ orders");
        client.produce(1, orders, ALL, "secret");

        FetchResponse refused = client.fetch(
                1, SimulatedClient.fetchRequest().sessionId(session).sessionEpoch(100));
        assertThat(SimulatedClient.only(refused).errorCode()).isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void aSessionThatMovesToAnotherConnectionIsToldToTryAgain() {
        TopicPartition orders = create("orders");
        int session = client.fetch(
                        1,
                        SimulatedClient.fetchRequest(SimulatedClient.position(orders, 0))
                                .sessionEpoch(0))
                .sessionId();
        client.produce(1, orders, ALL, "a");
        SimulatedClient other = cluster.newClient();

        assertThat(SimulatedClient.only(other.fetch(
                                1,
                                SimulatedClient.fetchRequest()
                                        .sessionId(session)
                                        .sessionEpoch(1)))
                        .errorCode())
                .isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        assertThat(SimulatedClient.values(SimulatedClient.only(other.fetch(
                        1, SimulatedClient.fetchRequest().sessionId(session).sessionEpoch(2)))))
                .containsExactly("a");
    }

    @Test
    void aPatternFollowsWhatTheMemberMayDescribe() {
        List.of("t-open", "t-hidden").forEach(this::create);
        DENIED.add("DESCRIBE t-hidden");
        client.call(
                1,
                FindCoordinatorRequest.builder().coordinatorKeys(List.of("g")).build());
        cluster.simulation.runFor(1000);
        var member = new PatternMember();

        assertThat(member.settle()).containsExactly(cluster.topicId("t-open"));

        DENIED.clear();
        DENIED.add("DESCRIBE t-open");
        create("t-new");
        assertThat(member.settle()).containsExactlyInAnyOrder(cluster.topicId("t-hidden"), cluster.topicId("t-new"));
    }

    @Test
    void listsAndOperationsAreFiltered() {
        List.of("open", "hidden").forEach(this::create);
        DENIED.addAll(List.of("DESCRIBE hidden", "DELETE open"));

        var topics = client.call(
                        1,
                        MetadataRequest.builder()
                                .topics(null)
                                .includeTopicAuthorizedOperations(true)
                                .build())
                .topics();

        assertThat(topics).extracting(MetadataResponse.Topic::name).containsExactly("open");
        assertThat(topics.get(0).topicAuthorizedOperations())
                .isEqualTo(AuthorizedOperations.onTopic(true) & ~AclOperation.DELETE.bits());
    }

    @Test
    void aRightThatOnlyARuleKnowsOfIsAskedForToo() {
        List.of("orders", "copies", "closed").forEach(this::create);
        DENIED.add("WRITE closed");

        assertThat(route("closed")).isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(route("copies")).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aTraceAndAnAuditLeaveOutTheGroupsThatItHides() {
        TopicPartition orders = create("orders");
        client.produce(1, orders, ALL, "a");
        client.call(
                1,
                FindCoordinatorRequest.builder().coordinatorKeys(List.of("g")).build());
        cluster.simulation.runFor(1000);
        client.read(1, orders);
        for (int commit = 0; commit < 4; commit++) {
            String group = commit % 2 == 0 ? "seen" : "unseen";
            var offset = OffsetCommitRequest.Partition.builder()
                    .committedOffset(commit / 2)
                    .build();
            client.call(
                    1,
                    OffsetCommitRequest.builder()
                            .groupId(group)
                            .topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, List.of(offset))))
                            .build());
        }
        DENIED.add("DESCRIBE unseen");
        cluster.simulation.runFor(12_000);

        assertThat(client.call(1, TraceRecordRequest.builder().topic("orders").build())
                        .events())
                .extracting(TraceRecordResponse.Event::group)
                .contains("seen")
                .doesNotContain("unseen");
        AuditTopicResponse audit = client.call(
                1,
                AuditTopicRequest.builder()
                        .topic("orders")
                        .remaining(null)
                        .group(null)
                        .build());
        assertThat(audit.groups())
                .as(audit::toString)
                .extracting(AuditTopicResponse.GroupPeriod::group)
                .containsOnly("seen");
    }

    @Test
    void aShareSessionIsServedUntilItsTopicIsDenied() {
        TopicPartition orders = create("orders");
        var named = List.of(new ShareFetchRequest.Topic(
                cluster.topicId("orders"), List.of(new ShareFetchRequest.Partition(0, List.of()))));
        var fetch = ShareFetchRequest.builder()
                .groupId("q")
                .memberId("m")
                .maxRecords(10)
                .batchSize(10)
                .maxWaitMs(100);
        assertThat(errorsOf(client.call(1, fetch.topics(named).build())))
                .doesNotContain(ErrorCode.TOPIC_AUTHORIZATION_FAILED, ErrorCode.NOT_LEADER_OR_FOLLOWER);

        DENIED.add("READ orders");
        client.produce(1, orders, ALL, "secret");

        assertThat(errorsOf(client.call(
                        1, fetch.topics(List.of()).shareSessionEpoch(1).build())))
                .containsExactly(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void theAclRequestsGoToIt() {
        byte topic = 2;
        byte literal = 3;
        byte any = 1;
        var creations = List.of(
                new CreateAclsRequest.Creation((byte) 99, "orders", literal, "User:ann", "*", (byte) 3, (byte) 3),
                new CreateAclsRequest.Creation(topic, "orders", literal, "User:ann", "*", (byte) 3, (byte) 3));
        var all = new DescribeAclsRequest(any, null, any, null, null, any, any);

        assertThat(client.call(1, new CreateAclsRequest(creations)).results())
                .extracting(CreateAclsResponse.Result::errorCode)
                .containsExactly(ErrorCode.INVALID_REQUEST, ErrorCode.NONE);
        assertThat(client.call(1, all).resources())
                .extracting(DescribeAclsResponse.Resource::resourceName)
                .containsExactly("orders");
        assertThat(client.call(
                                1,
                                new DeleteAclsRequest(
                                        List.of(new DeleteAclsRequest.Filter(any, null, any, null, null, any, any))))
                        .filterResults()
                        .get(0)
                        .matchingAcls())
                .extracting(DeleteAclsResponse.Match::principal)
                .containsExactly("User:ann");
        assertThat(client.call(1, all).resources()).isEmpty();
    }

    private static List<ErrorCode> errorsOf(ShareFetchResponse response) {
        assertThat(response.errorCode()).isEqualTo(ErrorCode.NONE);
        return response.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(ShareFetchResponse.Partition::errorCode)
                .toList();
    }

    private TopicPartition create(String topic) {
        TopicPartition id = client.create(topic, List.of(1));
        cluster.awaitLeader(id, 1);
        return id;
    }

    private ErrorCode route(String target) {
        var edit = new IncrementalAlterConfigsRequest.Config("rookery.route.r.to", (byte) 0, target);
        var resource = new IncrementalAlterConfigsRequest.Resource((byte) 2, "orders", List.of(edit));
        return client.call(1, new IncrementalAlterConfigsRequest(List.of(resource), false))
                .responses()
                .get(0)
                .errorCode();
    }

    private final class PatternMember {
        private int epoch;
        private List<ConsumerGroupHeartbeatRequest.Topic> owned = List.of();

        List<Uuid> settle() {
            for (int beat = 0; beat < 6; beat++) {
                var answer = client.call(
                        1,
                        ConsumerGroupHeartbeatRequest.builder()
                                .groupId("g")
                                .memberId("m")
                                .memberEpoch(epoch)
                                .rebalanceTimeoutMs(60_000)
                                .subscribedTopicRegex(epoch == 0 ? "t-.*" : null)
                                .topicPartitions(owned)
                                .build());
                assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
                epoch = answer.memberEpoch();
                if (answer.assignment() != null) {
                    owned = answer.assignment().topicPartitions().stream()
                            .map(topic -> new ConsumerGroupHeartbeatRequest.Topic(topic.topicId(), topic.partitions()))
                            .toList();
                }
                cluster.simulation.runFor(1000);
            }
            return owned.stream()
                    .map(ConsumerGroupHeartbeatRequest.Topic::topicId)
                    .toList();
        }
    }
}
