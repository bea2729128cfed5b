package io.rookery.broker.produce;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.write.PartitionOffsets;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Broker 1 leads the topics. Broker 4, the controller, has no replica of them. */
class TopicWriterTest {
    private final SimulatedCluster cluster =
            new SimulatedCluster(6).with("offsets.topic.num.partitions", 1).start(4, 1, 2, 3);
    private final Simulation simulation = cluster.simulation;
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(1, 2, 3), "max.message.bytes=1000");

    @ParameterizedTest(name = "from broker {0}")
    @ValueSource(ints = {1, 4})
    void aBatchIsReplicatedCountedAndStoredOnceIfItHasAProducer(int broker) {
        ByteBuf batch = TestBatches.idempotent(7, 0, 0, "b", "c");
        ByteBuf asGiven = batch.copy();
        assertThat(outcome(append(broker, orders, TestBatches.of("a")))).isEqualTo("0");
        assertThat(outcome(append(broker, orders, batch))).isEqualTo("1");

        assertThat(cluster.logOn(3, orders)).containsExactly("a", "b", "c");
        assertThat(new HttpReader(cluster, 1).metrics())
                .containsEntry("rookery_topic_received_records_total{topic=\"orders\"}", 3.0);
        assertThat(batch).isEqualTo(asGiven);
        assertThat(outcome(append(broker, orders, batch))).isEqualTo("1");
        assertThat(simulation.resultOf(cluster.topicWriter(broker).offsets(cluster.topicId("orders"), 0)))
                .isEqualTo(new PartitionOffsets(0, 3, 3, 3, 0));
    }

    @ParameterizedTest(name = "from broker {0}")
    @ValueSource(ints = {1, 4})
    void whatAProducerCouldNotWriteIsRefused(int broker) {
        client.call(1, FindCoordinatorRequest.builder().key("group").build(), 0);
        cluster.settle();
        var offsets = new TopicPartition("__consumer_offsets", 0);

        assertThat(List.of(
                        append(broker, orders, TestBatches.of("x".repeat(1000))),
                        append(broker, orders, Unpooled.EMPTY_BUFFER),
                        append(broker, orders, TestBatches.transactional(7, 0, 0, "k=v")),
                        append(broker, offsets, TestBatches.keyed(0, "k=v")),
                        append(broker, new TopicPartition("orders", 1), TestBatches.of("a")),
                        cluster.topicWriter(broker).append(new Uuid(1, 1), 0, TestBatches.of("a"))))
                .map(this::outcome)
                .containsExactly(
                        "MESSAGE_TOO_LARGE",
                        "INVALID_RECORD",
                        "INVALID_RECORD",
                        "INVALID_TOPIC_EXCEPTION",
                        "UNKNOWN_TOPIC_OR_PARTITION",
                        "UNKNOWN_TOPIC_ID");
        assertThat(cluster.logOn(1, orders)).isEmpty();
    }

    @ParameterizedTest(name = "from broker {0}")
    @ValueSource(ints = {1, 4})
    void batchesKeepTheirOrderWhileSomeWaitForANewSegment(int broker) {
        TopicPartition small = client.create("small", List.of(1, 2, 3), "segment.bytes=300");
        List<String> values = IntStream.range(0, 60).mapToObj(String::valueOf).toList();

        List<CompletionStage<Long>> appends = values.stream()
                .map(value -> {
                    simulation.runSteps(simulation.random().nextInt(6));
                    return append(broker, small, TestBatches.of(value));
                })
                .toList();

        assertThat(appends).map(this::outcome).isEqualTo(values);
        assertThat(cluster.logOn(2, small)).isEqualTo(values);
    }

    @Test
    void aPartitionThatIsStuckHoldsUpNoOther() {
        TopicPartition pair = client.create("pair", List.of(1, 2));
        outcome(append(4, pair, TestBatches.of("first")));
        cluster.threads(3).pause();
        long startMillis = simulation.monotonicMillis();

        CompletionStage<Long> stuck = append(4, orders, TestBatches.of("a"));
        simulation.runReady();

        assertThat(outcome(append(4, pair, TestBatches.of("b")))).isEqualTo("1");
        assertThat(simulation.resultOf(cluster.topicWriter(4).offsets(cluster.topicId("orders"), 0)))
                .isEqualTo(new PartitionOffsets(0, 0, 0, 1, 0));
        assertThat(simulation.monotonicMillis()).isEqualTo(startMillis);
        assertThat(stuck).isNotDone();
        cluster.threads(3).resume();
        assertThat(outcome(stuck)).isEqualTo("0");
    }

    @Test
    void anAppendThatCannotBeMadeInTimeIsNotMadeLater() {
        TopicPartition small = client.create("small", List.of(1), "segment.bytes=100");
        outcome(append(1, small, TestBatches.of("a")));
        cluster.threads(1).diskWorkers().block();

        assertThat(outcome(append(1, small, TestBatches.of("b")))).isEqualTo("REQUEST_TIMED_OUT");

        cluster.threads(1).diskWorkers().unblock();
        cluster.settle();
        assertThat(cluster.logOn(1, small)).containsExactly("a");
    }

    @Test
    void aWriteInDoubtEndsWithTheLeadershipAndItsRepeatIsRecognised() {
        ByteBuf batch = TestBatches.idempotent(7, 0, 0, "once");
        outcome(append(4, orders, TestBatches.of("first")));
        CompletionStage<Long> inDoubt = append(4, orders, batch);
        cluster.runUntil(() -> cluster.logOn(2, orders).contains("once"));
        cluster.threads(1).pause();
        long pausedMillis = simulation.monotonicMillis();

        assertThat(ErrorCode.valueOf(outcome(inDoubt))).matches(ErrorCode::isRetriable);

        assertThat(simulation.monotonicMillis() - pausedMillis).isLessThan(3000);
        cluster.awaitLeader(orders, 2);
        assertThat(outcome(append(4, orders, batch))).isEqualTo("1");
        assertThat(cluster.logOn(3, orders)).containsExactly("first", "once");
    }

    @Test
    void aBrokenConnectionFailsItsCallsAndIsReplaced() {
        outcome(append(4, orders, TestBatches.of("a")));
        cluster.threads(3).pause();
        CompletionStage<Long> broken = append(4, orders, TestBatches.of("b"));
        simulation.runReady();

        cluster.network.resetConnections(SimulatedCluster.host(4));

        assertThat(outcome(broken)).isEqualTo("NETWORK_EXCEPTION");
        cluster.threads(3).resume();
        assertThat(outcome(append(4, orders, TestBatches.of("c")))).isEqualTo("2");
    }

    private CompletionStage<Long> append(int broker, TopicPartition id, ByteBuf batch) {
        return cluster.topicWriter(broker).append(cluster.topicId(id.topic()), id.partition(), batch);
    }

    /** The offset, or the error. */
    private String outcome(CompletionStage<Long> append) {
        return simulation.resultOf(append.handle((offset, failure) -> failure == null
                ? offset.toString()
                : ApiErrors.of(failure).code().name()));
    }
}
