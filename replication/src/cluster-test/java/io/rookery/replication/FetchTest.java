package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static io.rookery.simulator.SimulatedClient.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochResponse;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FetchTest {
    private final SimulatedCluster cluster = new SimulatedCluster(5)
            .with("max.incremental.fetch.session.cache.slots", 4)
            .start(1, 2, 3);
    private final SimulatedClient writer = cluster.newClient();
    private final SimulatedClient reader = cluster.newClient();
    private final TopicPartition orders = writer.create("orders", List.of(1, 2, 3));
    private final TopicPartition refunds = writer.create("refunds", List.of(1, 2, 3));

    @Test
    void aFetchWaitsForItsMinimumAndThenForItsDeadline() {
        var waiting = reader.send(
                1,
                fetchRequest(position(orders, 0)).minBytes(120).maxWaitMs(5000).build(),
                12);
        writer.produce(1, orders, ALL, "a");
        cluster.simulation.runFor(100);
        assertThat(waiting).isNotDone();

        writer.produce(1, orders, ALL, "b");
        cluster.simulation.runReady();
        assertThat(values(only(waiting.getNow(null)))).containsExactly("a", "b");

        long began = cluster.simulation.monotonicMillis();
        assertThat(values(only(reader.fetch(
                        1, fetchRequest(position(orders, 1)).minBytes(120).maxWaitMs(5000)))))
                .containsExactly("b");
        assertThat(cluster.simulation.monotonicMillis() - began).isEqualTo(5000);
    }

    @Test
    void anIncrementalResponseCarriesOnlyWhatChanged() {
        FetchResponse full = reader.fetch(
                1, fetchRequest(position(orders, 0), position(refunds, 0)).sessionEpoch(0));
        assertThat(topics(full)).containsExactly("orders", "refunds");
        assertThat(topics(next(full, 1, fetchRequest()))).isEmpty();

        writer.produce(1, refunds, ALL, "a");
        assertThat(topics(next(full, 2, fetchRequest()))).containsExactly("refunds");
        assertThat(topics(next(full, 3, fetchRequest())))
                .as("the reader did not move on")
                .containsExactly("refunds");
        assertThat(topics(next(full, 4, fetchRequest(position(refunds, 1))))).isEmpty();

        writer.produce(1, orders, ALL, "b");
        var forgetOrders = List.of(new FetchRequest.ForgottenTopic("orders", Uuid.ZERO, List.of(0)));
        assertThat(topics(next(full, 5, fetchRequest().forgottenTopicsData(forgetOrders))))
                .isEmpty();
    }

    @Test
    void aWrongEpochOrAClosedSessionIsRefused() {
        FetchResponse full = reader.fetch(1, fetchRequest(position(orders, 0)).sessionEpoch(0));
        assertThat(next(full, 2, fetchRequest()).errorCode()).isEqualTo(ErrorCode.INVALID_FETCH_SESSION_EPOCH);

        next(full, -1, fetchRequest());
        assertThat(next(full, 1, fetchRequest()).errorCode()).isEqualTo(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
    }

    @Test
    void aFullCacheGivesNoSessionUntilOneIsStale() {
        Supplier<Integer> open =
                () -> reader.fetch(1, fetchRequest(position(orders, 0)).sessionEpoch(0))
                        .sessionId();
        cluster.simulation.runFor(1000);
        // The two followers have the other slots.
        assertThat(List.of(open.get(), open.get())).doesNotContain(0);
        assertThat(open.get()).isZero();

        cluster.simulation.runFor(121_000);
        assertThat(open.get()).isNotZero();
    }

    @Test
    void aSmallLimitStarvesNoPartition() {
        writer.produce(1, orders, ALL, "a");
        writer.produce(1, orders, ALL, "b");
        writer.produce(1, refunds, ALL, "c");

        FetchResponse full = reader.fetch(
                1,
                fetchRequest(position(orders, 0), position(refunds, 0))
                        .maxBytes(1)
                        .sessionEpoch(0));
        assertThat(full.responses().stream()
                        .flatMap(topic -> values(topic.partitions().get(0)).stream()))
                .containsExactly("a");
        assertThat(values(only(next(full, 1, fetchRequest(position(orders, 1)).maxBytes(1)))))
                .containsExactly("c");
    }

    @Test
    void aWaitingFetchLearnsAtOnceThatItsLeaderHasMoved() {
        Uuid id = writer.metadata(1).topics().get(0).topicId();
        var partition = position(orders, 0).partitions().get(0).toBuilder()
                .currentLeaderEpoch(0)
                .build();
        var waiting = reader.send(
                2,
                fetchRequest(new FetchRequest.Topic("", id, List.of(partition)))
                        .minBytes(1)
                        .maxWaitMs(60_000)
                        .build(),
                17);

        cluster.stop(1);
        cluster.simulation.runFor(100);

        FetchResponse response = waiting.getNow(null);
        assertThat(only(response).errorCode()).isEqualTo(ErrorCode.FENCED_LEADER_EPOCH);
        assertThat(only(response).currentLeader().leaderId()).isEqualTo(2);
        assertThat(response.nodeEndpoints()).containsExactly(new FetchResponse.Node(2, "broker-2", 9092, null));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 3, 1, OFFSET_OUT_OF_RANGE",
        "1, 4, 0, NONE",
        "1, 12, 1, OFFSET_OUT_OF_RANGE",
        "2, 10, 0, NOT_LEADER_OR_FOLLOWER",
        "2, 11, 0, NONE",
        "1, 13, 0, UNKNOWN_TOPIC_ID"
    })
    void eachVersionGetsItsAnswer(int broker, int version, long offset, ErrorCode expected) {
        assertThat(only(reader.call(
                                broker, fetchRequest(position(orders, offset)).build(), version))
                        .errorCode())
                .isEqualTo(expected);
    }

    @Test
    void readCommittedIsStableUpToTheHighWatermark() {
        writer.produce(1, orders, ALL, "a");

        FetchResponse.Partition answer =
                only(reader.fetch(1, fetchRequest(position(orders, 0)).isolationLevel((byte) 1)));

        assertThat(answer.lastStableOffset()).isEqualTo(1);
        assertThat(values(answer)).containsExactly("a");
    }

    @Test
    void offsetsAreFoundByTimeAndByEpoch() {
        long now = cluster.simulation.wallMillis();
        Stream.of(10, 30, 20).forEach(time -> writer.produce(1, orders, ALL, TestBatches.at(now + time, "v")));
        cluster.stop(1);
        writer.produce(2, orders, ALL, TestBatches.at(now + 25, "v"));

        assertThat(LongStream.of(-2, -1, -3, now + 11, now + 31)
                        .map(time -> reader.listOffset(2, orders, time).offset()))
                .containsExactly(0L, 4L, 1L, 1L, -1L);
        var asked = new OffsetForLeaderEpochRequest.Topic(
                "orders", List.of(new OffsetForLeaderEpochRequest.Partition(0, -1, 0)));
        assertThat(reader.call(2, new OffsetForLeaderEpochRequest(-1, List.of(asked)))
                        .topics()
                        .get(0)
                        .partitions())
                .containsExactly(new OffsetForLeaderEpochResponse.Partition(ErrorCode.NONE, 0, 0, 3));
    }

    @Test
    void aConsumerIsSentToTheFollowerInItsRackWhichServesWithoutDelay() {
        var racks = new SimulatedCluster(5)
                .with("replica.selector.class", "org.apache.kafka.common.replica.RackAwareReplicaSelector")
                .with(1, "broker.rack", "east")
                .with(2, "broker.rack", "west")
                .with(3, "broker.rack", "east")
                .start(1, 2, 3);
        SimulatedClient client = racks.newClient();
        TopicPartition near = client.create("near", List.of(1, 2, 3));
        racks.simulation.runFor(5000);
        client.produce(1, near, ALL, "a");
        racks.simulation.runReady();

        assertThat(Stream.of("west", "east", "south")
                        .map(rack -> only(client.fetch(
                                        1, fetchRequest(position(near, 1)).rackId(rack)))
                                .preferredReadReplica()))
                .containsExactly(2, -1, -1);
        assertThat(client.read(2, near)).containsExactly("a");
    }

    @Test
    void aReaderThatNamesANewEpochIsToldTheHighWatermarkAgain() {
        writer.produce(1, orders, ALL, "a");
        FetchResponse full = reader.fetch(1, fetchRequest(position(orders, 1)).sessionEpoch(0));
        var inEpoch = FetchRequest.Partition.builder()
                .fetchOffset(1)
                .currentLeaderEpoch(0)
                .partitionMaxBytes(100);

        FetchResponse answer =
                next(full, 1, fetchRequest(new FetchRequest.Topic("orders", Uuid.ZERO, List.of(inEpoch.build()))));

        assertThat(only(answer).highWatermark()).isEqualTo(1);
    }

    @Test
    void aReaderThatHasCutItsLogIsToldTheHighWatermarkAgain() {
        writer.produce(1, orders, ALL, "a");
        var tooFar = FetchRequest.Partition.builder().fetchOffset(2).lastFetchedEpoch(0);
        FetchResponse full = reader.fetch(
                1,
                fetchRequest(new FetchRequest.Topic("orders", Uuid.ZERO, List.of(tooFar.build())))
                        .sessionEpoch(0));
        assertThat(only(full).divergingEpoch().endOffset()).isEqualTo(1);

        assertThat(only(next(full, 1, fetchRequest(position(orders, 1)))).highWatermark())
                .isEqualTo(1);
    }

    private FetchResponse next(FetchResponse full, int epoch, FetchRequest.Builder request) {
        return reader.fetch(1, request.sessionId(full.sessionId()).sessionEpoch(epoch));
    }

    private static List<String> topics(FetchResponse response) {
        response.release();
        return response.responses().stream().map(FetchResponse.Topic::topic).toList();
    }

    @Test
    void aSessionCannotGrowForEver() {
        FetchResponse full = reader.fetch(1, fetchRequest(position(orders, 0)).sessionEpoch(0));
        var many = IntStream.range(0, 130_000)
                .mapToObj(index ->
                        FetchRequest.Partition.builder().partition(index).build())
                .toList();

        assertThat(next(full, 1, fetchRequest(new FetchRequest.Topic("absent", Uuid.ZERO, many)))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
        assertThat(next(full, 2, fetchRequest(new FetchRequest.Topic("missing", Uuid.ZERO, many)))
                        .errorCode())
                .isEqualTo(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
    }
}
