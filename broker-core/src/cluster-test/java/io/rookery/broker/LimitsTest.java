package io.rookery.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LimitsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(17)
            .with("default.replication.factor", 1)
            .with("min.insync.replicas", 1)
            .with("rookery.max.partitions", 5)
            .with("rookery.max.producer.ids", 2)
            .start(1);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(1));

    @Test
    void noWayOfCreatingPartitionsPassesTheClustersLimit() {
        List<CreateTopicsResponse.Topic> created = client.call(
                        1,
                        CreateTopicsRequest.builder()
                                .topics(List.of(wish("fits", 3), wish("over", 2)))
                                .build())
                .topics();
        assertThat(created)
                .map(CreateTopicsResponse.Topic::errorCode)
                .containsExactly(ErrorCode.NONE, ErrorCode.POLICY_VIOLATION);
        assertThat(created.get(1).errorMessage()).contains("has 4 partitions", "rookery.max.partitions");

        var growth =
                new CreatePartitionsRequest(List.of(new CreatePartitionsRequest.Topic("orders", 3, null)), 1000, false);
        assertThat(client.call(1, growth).results().get(0).errorCode()).isEqualTo(ErrorCode.POLICY_VIOLATION);

        ask(Stream.of("a", "b", "c").map(name -> new MetadataRequest.Topic(Uuid.ZERO, name)));
        cluster.simulation.runFor(100);
        assertThat(ask(Stream.of("a", "b").map(name -> new MetadataRequest.Topic(Uuid.ZERO, name))))
                .map(MetadataResponse.Topic::errorCode)
                .containsExactly(ErrorCode.NONE, ErrorCode.POLICY_VIOLATION);
    }

    @Test
    void atTheLimitOnProducersOnlyNewOnesAreRefusedAndOnlyUntilOthersExpire() {
        assertThat(produceAs(1, 0)).isEqualTo("NONE@0");
        assertThat(produceAs(2, 0)).isEqualTo("NONE@1");
        cluster.stop(1);
        cluster.start(1);
        cluster.simulation.runFor(1000);

        assertThat(produceAs(3, 0)).startsWith("POLICY_VIOLATION");
        assertThat(produceAs(1, 1)).isEqualTo("NONE@2");
        assertThat(client.produce(1, orders, 1, "plain")).isEqualTo("NONE@3");

        new ConfigClient(cluster).alter(1, "set broker 1 producer.id.expiration.ms=1000");
        cluster.simulation.runFor(10_000);
        assertThat(produceAs(3, 0)).isEqualTo("NONE@4");
    }

    @Test
    void atTheLimitAProducerThatHasBeenIdleForAnHourMakesRoomAndABusyOneIsRemembered() {
        produceAs(1, 0);
        produceAs(2, 0);
        cluster.simulation.runFor(3_000_000);
        assertThat(produceAs(1, 1)).isEqualTo("NONE@2");
        assertThat(produceAs(3, 0)).startsWith("POLICY_VIOLATION");

        cluster.simulation.runFor(700_000);

        assertThat(produceAs(3, 0)).isEqualTo("NONE@3");
        assertThat(produceAs(1, 1)).as("a retry").isEqualTo("NONE@2");
    }

    @Test
    void whatIsNamedAgainAndAgainIsAnsweredOnce() {
        Uuid id = client.metadata(1).topics().get(0).topicId();
        var resource = new DescribeConfigsRequest.Resource((byte) 2, "orders", null);
        var group = new OffsetFetchRequest.Group("billing", null, -1, null);

        assertThat(ask(IntStream.range(0, 1000).mapToObj(index -> new MetadataRequest.Topic(id, "alias" + index))))
                .hasSize(1);
        assertThat(client.call(1, new DescribeConfigsRequest(Collections.nCopies(1000, resource), true, true))
                        .results())
                .hasSize(1);
        assertThat(client.call(
                                1,
                                OffsetFetchRequest.builder()
                                        .groups(Collections.nCopies(1000, group))
                                        .build())
                        .groups())
                .hasSize(1);
    }

    @Test
    void settingsAreDescribedForOnlySoManyResourcesAtOnce() {
        List<DescribeConfigsRequest.Resource> resources = IntStream.range(0, 10_000)
                .mapToObj(index -> new DescribeConfigsRequest.Resource((byte) 4, "1", List.of("key" + index)))
                .toList();

        assertThat(client.call(1, new DescribeConfigsRequest(resources, true, true))
                        .results())
                .allMatch(result -> result.errorCode() == ErrorCode.POLICY_VIOLATION);
    }

    @Test
    void theSettingsOfAllTopicsOfALargeClusterAreDescribedAtOnceAndInOrder() {
        List<String> names = IntStream.rangeClosed(0, 30_000)
                .mapToObj(index -> index % 10_000 == 0 ? "orders" : "gone-" + index)
                .toList();
        List<DescribeConfigsRequest.Resource> resources = IntStream.range(0, names.size())
                .mapToObj(index -> new DescribeConfigsRequest.Resource(
                        (byte) 2, names.get(index), List.of("retention.ms", "key" + index)))
                .toList();

        var results = client.call(1, new DescribeConfigsRequest(resources, false, false))
                .results();

        assertThat(results).map(result -> result.resourceName()).isEqualTo(names);
        assertThat(results.get(30_000).configs()).hasSize(1);
    }

    @Test
    void anAnswerNamesOnlySoManyBadRecords() {
        TopicPartition compacted = client.create("compacted", List.of(1), "cleanup.policy=compact");
        ByteBuf keyless = TestBatches.of(Collections.nCopies(1000, "").toArray(String[]::new));
        List<ProduceRequest.Partition> batches = Stream.generate(
                        () -> new ProduceRequest.Partition(0, new Records.InBuffer(keyless.copy())))
                .limit(12)
                .toList();

        var answers = client.call(
                        1,
                        new ProduceRequest(
                                null,
                                (short) 1,
                                1000,
                                List.of(new ProduceRequest.Topic(compacted.topic(), Uuid.ZERO, batches))))
                .responses()
                .get(0)
                .partitionResponses();

        assertThat(answers).allMatch(answer -> answer.errorCode() == ErrorCode.INVALID_RECORD);
        assertThat(answers.stream()
                        .mapToInt(answer -> answer.recordErrors().size())
                        .sum())
                .isEqualTo(10_000);
    }

    @Test
    void sessionsKeepOnlySoManyPartitionsAndNoImpossibleName() {
        assertThat(openSession("x".repeat(250), 1)).isFalse();
        assertThat(openSession("missing", 130_000)).isTrue();
        assertThat(openSession("missing", 130_000)).isFalse();
        assertThat(openSession("orders", 1)).isTrue();
    }

    private boolean openSession(String topic, int partitions) {
        var positions = new FetchRequest.Topic(
                topic,
                Uuid.ZERO,
                IntStream.range(0, partitions)
                        .mapToObj(index -> FetchRequest.Partition.builder()
                                .partition(index)
                                .build())
                        .toList());
        return client.fetch(1, SimulatedClient.fetchRequest(positions).sessionEpoch(0))
                        .sessionId()
                != 0;
    }

    private String produceAs(long producerId, int sequence) {
        return client.produce(1, orders, 1, TestBatches.idempotent(producerId, 0, sequence, "value"));
    }

    private List<MetadataResponse.Topic> ask(Stream<MetadataRequest.Topic> topics) {
        return client.call(1, MetadataRequest.builder().topics(topics.toList()).build())
                .topics();
    }

    private static CreateTopicsRequest.Topic wish(String name, int partitions) {
        return CreateTopicsRequest.Topic.builder()
                .name(name)
                .numPartitions(partitions)
                .replicationFactor((short) 1)
                .build();
    }
}
