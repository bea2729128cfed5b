package io.rookery.security;

import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.AlterClientQuotasResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DescribeClientQuotasRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Stages;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaTest {
    private static final String TEN_KILOBYTES = "x".repeat(10_000);

    private final SimulatedCluster cluster =
            new SimulatedCluster(4).with("min.insync.replicas", 1).start(1, 2);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(2, 1));

    @Test
    void theWriteThatGoesOverIsAnsweredAtOnceAndTheNextWaits() {
        set("user=ANONYMOUS", "producer_byte_rate", 1000);
        long start = now();

        assertThat(cluster.simulation
                        .resultOf(write(TEN_KILOBYTES + TEN_KILOBYTES))
                        .throttleTimeMs())
                .isBetween(10_000, 10_200);
        assertThat(now() - start).isLessThan(1000);
        client.metadata(2);
        assertThat(now() - start).isBetween(10_000L, 11_000L);
    }

    @Test
    void pipelinedWritesKeepTheirOrderAndTheRate() {
        set("client-id=test", "producer_byte_rate", 100_000);
        long start = now();
        var writes = IntStream.range(0, 300)
                .mapToObj(index -> write(index + TEN_KILOBYTES))
                .toList();

        assertThat(cluster.simulation.resultOf(Stages.all(writes)))
                .extracting(answer -> SimulatedClient.only(answer).baseOffset())
                .isSorted()
                .startsWith(0L)
                .endsWith(299L);
        // Thirty seconds' worth, less the first burst of ten.
        assertThat(now() - start).isBetween(19_000L, 31_000L);
    }

    @Test
    void aThrottledConnectionIsNotReadUntilItsPauseEnds() {
        set("user=ANONYMOUS", "producer_byte_rate", 1000);
        cluster.simulation.resultOf(write(TEN_KILOBYTES + TEN_KILOBYTES));
        var read = new AtomicInteger();
        cluster.network.onDelivery((node, frame) -> {
            if (node.equals(SimulatedCluster.host(2)) && frame.readableBytes() > TEN_KILOBYTES.length()) {
                read.incrementAndGet();
            }
        });

        IntStream.range(0, 5).forEach(index -> write(TEN_KILOBYTES));

        cluster.simulation.runFor(9000);
        assertThat(read).hasValue(0);
        cluster.simulation.runFor(2000);
        assertThat(read).hasValue(1);
    }

    @Test
    void aReadIsCutToTheBurstAndItsPauseOutlivesTheConnectionButFollowersAreFree() {
        set("user", "consumer_byte_rate", 1500);
        long start = now();
        IntStream.range(0, 5)
                .forEach(index ->
                        assertThat(client.produce(2, orders, -1, TEN_KILOBYTES)).startsWith("NONE"));
        assertThat(now() - start).isLessThan(1000);

        FetchResponse first = client.fetch(2, fetchRequest(position(orders, 0)));
        FetchResponse second = client.fetch(2, fetchRequest(position(orders, 1)));
        assertThat(SimulatedClient.values(SimulatedClient.only(first))).hasSize(1);
        assertThat(first.throttleTimeMs()).isZero();
        assertThat(second.throttleTimeMs()).isGreaterThan(3000);
        second.release();

        cluster.newClient().fetch(2, fetchRequest(position(orders, 2))).release();
        assertThat(now() - start).isGreaterThan(3000);
    }

    @Test
    void aRemovedQuotaStopsHoldingAndAStoredOneOutlivesARestart() {
        set("user=ANONYMOUS client-id=test", "producer_byte_rate", 500);
        cluster.stop(2);
        cluster.start(2);
        cluster.awaitIsr(orders, 1, 2);
        var fresh = cluster.newClient();
        assertThat(fresh.call(2, request(TEN_KILOBYTES)).throttleTimeMs()).isPositive();

        alter("user=ANONYMOUS client-id=test", new AlterClientQuotasRequest.Change("producer_byte_rate", 0, true));
        assertThat(fresh.call(2, request(TEN_KILOBYTES)).throttleTimeMs()).isZero();
    }

    @Test
    void quotasAreStoredAsKafkaStoresThemAndFoundByFilters() {
        set("user=CN=a*b/é client-id", "producer_byte_rate", 2e10);
        set("user=bob", "request_percentage", 12.5);
        set("client-id=<default>", "consumer_byte_rate", 7);

        assertThat(cluster.zooKeeper.text("/config/users/CN%3Da%2Ab%2F%C3%A9/clients/<default>"))
                .contains("{\"version\":1,\"config\":{\"producer_byte_rate\":\"20000000000\"}}");
        assertThat(describe(false)).containsExactly("<default> 7.0", "CN=a*b/é null 2.0E10", "bob 12.5");
        assertThat(describe(true, new DescribeClientQuotasRequest.Component("user", (byte) 2, null)))
                .containsExactly("bob 12.5");
        assertThat(describe(false, new DescribeClientQuotasRequest.Component("client-id", (byte) 1, null)))
                .containsExactly("CN=a*b/é null 2.0E10");
    }

    @Test
    void aDamagedUsersNodeIsNamedButNotQuoted() {
        cluster.zooKeeper.put("/config/users/bob", "{\"config\":{\"SCRAM-SHA-256\":hunter2}}");

        assertThat(alter("user=bob", new AlterClientQuotasRequest.Change("producer_byte_rate", 1, false))
                        .errorMessage())
                .contains("/config/users/bob", "not JSON", "column")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "user=bob, producer_byte_rate, 0, above 0",
        "user=bob, producer_byte_rate, 1.5, whole number",
        "user=bob, request_percentage, NaN, above 0",
        "user=bob, SCRAM-SHA-256, 1, no quota",
        "user=.., producer_byte_rate, 1, ZooKeeper cannot hold",
        "user=a user=b, producer_byte_rate, 1, more than one",
        "rack=a, producer_byte_rate, 1, no quotas by",
        "ip=10.0.0.1, producer_byte_rate, 1, no quota",
        "user=bob, connection_creation_rate, 1, no quota",
        "ip=10.0.0.1 user=bob, connection_creation_rate, 1, goes with no user",
        "ip=10.0.0.0/8, connection_creation_rate, 1, IP address or a host name"
    })
    void aBadQuotaIsRefusedWithItsCause(String entity, String key, double value, String cause) {
        var result = alter(entity, new AlterClientQuotasRequest.Change(key, value, false));

        assertThat(result.errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(result.errorMessage()).contains(cause);
        assertThat(describe(false)).isEmpty();
    }

    @Test
    void aQuotaByAddressIsStoredAsKafkaStoresIt() {
        set("ip=10.0.0.1", "connection_creation_rate", 5);
        set("ip", "connection_creation_rate", 50);
        set("user=bob", "producer_byte_rate", 1);

        assertThat(cluster.zooKeeper.text("/config/ips/10.0.0.1").orElseThrow())
                .contains("\"connection_creation_rate\":\"5\"");
        assertThat(describe(true, new DescribeClientQuotasRequest.Component("ip", (byte) 2, null)))
                .containsExactly("10.0.0.1 5.0", "null 50.0");
    }

    @Test
    void topicsBeyondTheMutationRateAreRefusedUntilItHasRefilled() {
        set("user=ANONYMOUS", "controller_mutation_rate", 1);

        CreateTopicsResponse first = create(7, 20, "a", "b");

        assertThat(first.topics())
                .extracting(CreateTopicsResponse.Topic::errorCode)
                .containsExactly(ErrorCode.NONE, ErrorCode.THROTTLING_QUOTA_EXCEEDED);
        assertThat(first.throttleTimeMs()).isBetween(8000, 9000);
        var deletion = DeleteTopicsRequest.builder()
                .topicNames(List.of("a"))
                .timeoutMs(5000)
                .build();
        assertThat(client.call(client.controller(), deletion, 5)
                        .responses()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.THROTTLING_QUOTA_EXCEEDED);
        cluster.simulation.runFor(first.throttleTimeMs());
        assertThat(client.call(client.controller(), deletion, 5)
                        .responses()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aRefusedTopicCostsNothingAndAnOldClientIsPausedInstead() {
        set("user=ANONYMOUS", "controller_mutation_rate", 1);
        assertThat(create(7, 100, "orders").throttleTimeMs()).isZero();
        int controller = client.controller();

        assertThat(create(5, 10, "a", "b").topics())
                .extracting(CreateTopicsResponse.Topic::errorCode)
                .containsOnly(ErrorCode.NONE);
        long start = now();
        client.metadata(controller);
        assertThat(now() - start).isBetween(8000L, 9100L);
    }

    private CreateTopicsResponse create(int version, int partitions, String... names) {
        var topics = Stream.of(names)
                .map(name -> CreateTopicsRequest.Topic.builder()
                        .name(name)
                        .numPartitions(partitions)
                        .replicationFactor((short) 1)
                        .build());
        return client.call(
                client.controller(),
                CreateTopicsRequest.builder()
                        .topics(topics.toList())
                        .timeoutMs(5000)
                        .build(),
                version);
    }

    private long now() {
        return cluster.simulation.monotonicMillis();
    }

    private ProduceRequest request(String value) {
        return SimulatedClient.produceRequest(orders, -1, TestBatches.at(cluster.simulation.wallMillis(), value));
    }

    private CompletableFuture<ProduceResponse> write(String value) {
        return client.send(2, request(value), 11);
    }

    private void set(String entity, String key, double value) {
        assertThat(alter(entity, new AlterClientQuotasRequest.Change(key, value, false))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    /** A part without a name is the default. */
    private AlterClientQuotasResponse.Entry alter(String entity, AlterClientQuotasRequest.Change change) {
        var parts = Stream.of(entity.split(" "))
                .map(part -> part.split("=", 2))
                .map(part -> new AlterClientQuotasRequest.Part(part[0], part.length > 1 ? part[1] : null))
                .toList();
        var answer = client.call(
                1,
                new AlterClientQuotasRequest(
                        List.of(new AlterClientQuotasRequest.Entry(parts, List.of(change))), false));
        cluster.simulation.runFor(100);
        return answer.entries().get(0);
    }

    private List<String> describe(boolean strict, DescribeClientQuotasRequest.Component... components) {
        return client.call(2, new DescribeClientQuotasRequest(List.of(components), strict)).entries().stream()
                .map(entry -> entry.entity().stream()
                                .map(part -> part.entityName() + " ")
                                .collect(Collectors.joining())
                        + entry.values().get(0).value())
                .toList();
    }
}
