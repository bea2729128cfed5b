package io.rookery.coordinator;

import static io.rookery.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.rookery.protocol.ErrorCode.NONE;
import static io.rookery.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.message.WriteTxnMarkersResponse;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a coordinator on a Kafka broker hears from partitions on Rookery. */
class MarkerAnswersTest {
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);
    private static final TopicPartition STATES = new TopicPartition("__transaction_state", 0);
    private static final long PRODUCER = 7;

    /** On any other error Kafka 3.9 stops sending the marker, and its transaction hangs. */
    private static final Set<ErrorCode> RETRIED_BY_KAFKA = Set.of(
            ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
            NOT_LEADER_OR_FOLLOWER,
            ErrorCode.NOT_ENOUGH_REPLICAS,
            ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
            ErrorCode.REQUEST_TIMED_OUT,
            ErrorCode.KAFKA_STORAGE_ERROR);

    private final SimulatedCluster cluster = new SimulatedCluster(1)
            .with("offsets.topic.num.partitions", 1)
            .with("transaction.state.log.num.partitions", 1)
            .start(1, 2, 3);
    private final SimulatedClient kafka = cluster.newClient();
    private int leader;
    private int follower;

    @BeforeEach
    void createTheOffsetsTopic() {
        kafka.call(1, new FindCoordinatorRequest("billing", (byte) 0, List.of()), 3);
        cluster.awaitIsr(OFFSETS, 1, 2, 3);
        leader = cluster.leader(OFFSETS);
        follower = leader % 3 + 1;
    }

    @Test
    void aFollowerOfTheOffsetsTopicSaysThatItDoesNotLead() {
        assertThat(write(follower, OFFSETS, 0)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(write(leader, OFFSETS, 0)).isEqualTo(NONE);
    }

    @Test
    void anOffsetsPartitionWithTooFewReplicasIsTriedAgain() {
        cluster.stop(follower);
        cluster.stop(follower % 3 + 1);
        cluster.awaitIsr(OFFSETS, leader);

        assertThat(write(leader, OFFSETS, 0)).isIn(RETRIED_BY_KAFKA);
    }

    @Test
    void everyAnswerThroughAChangeOfGroupCoordinatorIsOneThatKafkaActsOn() {
        var waiting = send(leader, marker(OFFSETS, 0));
        var stopped = cluster.beginStop(leader).toCompletableFuture();
        while (!stopped.isDone()) {
            for (int broker : List.of(follower, follower % 3 + 1)) {
                assertThat(write(broker, OFFSETS, 0)).matches(code -> code == NONE || RETRIED_BY_KAFKA.contains(code));
            }
            cluster.simulation.runFor(10);
        }

        assertThat(waiting.join().get(OFFSETS)).matches(code -> code == NONE || RETRIED_BY_KAFKA.contains(code));
    }

    @Test
    void aMarkerOfAFencedEpochIsRefusedForGood() {
        write(leader, OFFSETS, 3);

        assertThat(write(leader, OFFSETS, 2)).isEqualTo(INVALID_PRODUCER_EPOCH);
    }

    /** A coordinator that retries partitions one by one can put several entries of a producer in a request. */
    @Test
    void allMarkersOfAProducerAreAnsweredInOneEntry() {
        TopicPartition orders = kafka.create("orders", List.of(follower, leader));
        cluster.awaitLeader(orders, follower);

        assertThat(cluster.simulation.resultOf(send(leader, marker(OFFSETS, 0), marker(orders, 0))))
                .isEqualTo(Map.of(OFFSETS, NONE, orders, NOT_LEADER_OR_FOLLOWER));
    }

    @Test
    void aMarkerForTheTransactionTopicSucceedsAndIsNotWritten() {
        kafka.call(1, new FindCoordinatorRequest("till", (byte) 1, List.of()), 3);
        cluster.awaitIsr(STATES, 1, 2, 3);

        assertThat(write(cluster.leader(STATES), STATES, 0)).isEqualTo(NONE);
        assertThat(cluster.bytesOn(cluster.leader(STATES), STATES).readableBytes())
                .isZero();
    }

    private ErrorCode write(int broker, TopicPartition id, int epoch) {
        return cluster.simulation.resultOf(send(broker, marker(id, epoch))).get(id);
    }

    private static WriteTxnMarkersRequest.Marker marker(TopicPartition id, int epoch) {
        var topics = List.of(new WriteTxnMarkersRequest.Topic(id.topic(), List.of(id.partition())));
        return new WriteTxnMarkersRequest.Marker(PRODUCER, (short) epoch, true, topics, 0, (byte) 0);
    }

    /** Reads the answer as Kafka does: of a producer's entries, only the last counts. */
    private CompletableFuture<Map<TopicPartition, ErrorCode>> send(
            int broker, WriteTxnMarkersRequest.Marker... markers) {
        return kafka.send(broker, new WriteTxnMarkersRequest(Stream.of(markers).toList()), 1)
                .thenApply(response ->
                        codesIn(response.markers().get(response.markers().size() - 1)));
    }

    private static Map<TopicPartition, ErrorCode> codesIn(WriteTxnMarkersResponse.Marker entry) {
        Map<TopicPartition, ErrorCode> codes = new HashMap<>();
        entry.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(each ->
                                codes.put(new TopicPartition(topic.name(), each.partitionIndex()), each.errorCode())));
        return codes;
    }
}
