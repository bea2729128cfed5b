package io.rookery.routing.route;

import static io.rookery.routing.route.RoutedCluster.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.progress.ProgressOwner;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeRoutesRequest;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteChangeTest {
    private final RoutedCluster routed = RoutedCluster.ofThree();

    @BeforeEach
    void createTarget() {
        routed.createTarget("out");
    }

    @Test
    void waitingRecordsKeepTheirFilterAndDelayAlsoAcrossAFailover() {
        routed.edit("r.to=out", "r.delay.ms=10000", "r.where=region='eu'");
        routed.simulation.runFor(1000);
        routed.write("old-eu region=eu", "old-us region=us");

        routed.edit("r.delay.ms=3000", "r.where=region='us'");
        routed.write("new-eu region=eu", "new-us region=us");
        routed.simulation.runFor(200);
        routed.cluster.kill(2);

        assertThat(routed.valuesAfter(9000, "out")).containsExactly("new-us");
        assertThat(routed.valuesAfter(2000, "out")).containsExactly("new-us", "old-eu");
    }

    @Test
    void aNewTargetGetsWhatWasNotDelivered() {
        routed.createTarget("next");
        routed.edit("r.to=out");
        routed.write("early", "late rookery-delay-ms=3000");
        routed.simulation.runFor(1000);

        routed.edit("r.to=next");
        routed.write("after");

        assertThat(routed.valuesAfter(3000, "next")).containsExactly("after", "late");
        assertThat(routed.values("out")).containsExactly("early");
    }

    @ParameterizedTest
    @ValueSource(strings = {"target", "filter", "deletion", "expiry"})
    void aRefusedRecordCanBeGotPastWithoutRepeatingThoseBeforeIt(String cure) {
        String large = "x".repeat(2000);
        routed.createTarget("next");
        routed.alter("out", "set:max.message.bytes=1000");
        routed.alter("orders", "set:rookery.record.ttl.enable=true");
        routed.edit("r.to=out", "r.discard.backlog=true");
        routed.write("a ok=y", large + " ok=n rookery-ttl-ms=" + (cure.equals("expiry") ? 4000 : 60_000), "b ok=y");
        assertThat(routed.valuesAfter(3000, "out")).containsExactly("a");

        switch (cure) {
            case "target" -> routed.edit("r.to=next");
            case "filter" -> routed.edit("r.where=ok='y'");
            case "deletion" -> assertThat(routed.deleteRecords(ORDERS, 2)).isEqualTo(ErrorCode.NONE);
            default -> {}
        }

        assertThat(routed.valuesAfter(3000, "out")).isEqualTo(cure.equals("target") ? List.of("a") : List.of("a", "b"));
        assertThat(routed.values("next")).isEqualTo(cure.equals("target") ? List.of(large, "b") : List.of());
        assertThat(routed.progress("r").trouble()).isEmpty();
    }

    @Test
    void anAbandonedStepsProducerCanWriteNoMore() {
        routed.alter("out", "set:max.message.bytes=1000");
        routed.edit("r.to=out");
        routed.write("a ok=y", "x".repeat(2000));
        routed.simulation.runFor(2000);
        long producer = RecordBatch.first(routed.cluster.bytesOn(3, new TopicPartition("out", 0)))
                .producerId();

        routed.edit("r.where=ok='y'");
        routed.simulation.runFor(2000);

        assertThat(routed.client()
                        .produce(
                                3,
                                new TopicPartition("out", 0),
                                SimulatedClient.ALL,
                                TestBatches.idempotent(producer, 0, 1, "late")))
                .startsWith("INVALID_PRODUCER_EPOCH");
    }

    @Test
    void aTargetThatIsCreatedAgainGetsTheRest() {
        routed.edit("r.to=out");
        routed.write("a");
        routed.simulation.runFor(1000);
        assertThat(routed.deleteTopic("out")).isEqualTo(ApiError.NONE);
        routed.write("b");
        routed.simulation.runFor(1000);

        routed.createTarget("out");

        assertThat(routed.valuesAfter(1000, "out")).containsExactly("b");
    }

    @Test
    void whatWouldLoseABacklogIsRefusedWithItsSize() {
        routed.edit("r.to=out");
        routed.write("done", "a rookery-delay-ms=600000", "b rookery-delay-ms=600000");
        String reason =
                "Route 'r' still owes 'out' records that would be lost: 2 wait for their time, and 0 offsets are unread. Let it deliver them, or set rookery.route.r.discard.backlog=true.";

        assertThat(routed.tryEdit("orders", "r.to")).isEqualTo(new ApiError(ErrorCode.POLICY_VIOLATION, reason));
        assertThat(routed.deleteTopic("orders")).isEqualTo(new ApiError(ErrorCode.POLICY_VIOLATION, reason));
        assertThat(routed.deleteRecords(ORDERS, 2)).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(routed.deleteRecords(ORDERS, -1)).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(routed.deleteRecords(ORDERS, 1)).isEqualTo(ErrorCode.NONE);

        routed.edit("r.discard.backlog=true");
        assertThat(routed.deleteRecords(ORDERS, 2)).isEqualTo(ErrorCode.NONE);
        routed.simulation.runFor(1000);
        assertThat(routed.progress("r").waitingRecords()).isEqualTo(1);
        assertThat(routed.progress("r").owedOffset()).isEqualTo(2);
        assertThat(routed.deleteTopic("orders")).isEqualTo(ApiError.NONE);
    }

    @Test
    void aRouteThatIsAddedAgainIsANewOneAndTheOldOneLeavesNothing() {
        routed.edit("r.to=out");
        routed.write("dropped rookery-delay-ms=30000");
        routed.simulation.runFor(15_000);
        var owner = new ProgressOwner("route", routed.progress("r").routeId().toString());
        assertThat(routed.simulation.resultOf(routed.cluster.progress(1).readAll(owner)))
                .hasSize(1);
        assertThat(routed.timerFiles(1)).isNotEmpty();
        routed.cluster.stop(1);

        routed.edit("r.to", "r.discard.backlog=true");
        routed.write("between");
        routed.cluster.start(1);
        routed.simulation.runFor(1000);

        assertThat(new ConfigClient(routed.cluster).call(1, "describe topic orders"))
                .doesNotContain("rookery.route");
        assertThat(routed.simulation.resultOf(routed.cluster.progress(1).readAll(owner)))
                .isEmpty();
        assertThat(Stream.of(1, 2, 3).flatMap(broker -> routed.timerFiles(broker).stream()))
                .isEmpty();
        routed.edit("r.to=out");
        routed.write("new");
        assertThat(routed.valuesAfter(20_000, "out")).containsExactly("new");
        routed.edit("r.to");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "orders | r.to=orders | would make a loop: orders -> orders",
                "last | r.to=orders | would make a loop: last -> orders -> out -> last",
                "orders | r.to=__consumer_offsets | is an internal topic",
                "__rookery_progress | r.to=out | is an internal topic",
                "orders | r.to=a/b | rookery.route.r.to names no topic",
                "orders | r.to=out r.where=a= | rookery.route.r.where: The filter is invalid at column 3",
                "orders | r.delay.ms=5 | belongs to no route. Set rookery.route.r.to",
                "orders | r.to=out r.delay.ms=31622400001 | 366 days",
                "orders | first.from.beginning=true | has started already",
                "orders | first.start=x | Only brokers set",
            })
    void aBadRouteIsRefusedWithTheReason(String topic, String edits, String reason) {
        routed.createTarget("last");
        routed.edit("first.to=out");
        assertThat(routed.tryEdit("out", "second.to=last")).isEqualTo(ApiError.NONE);
        routed.simulation.runFor(500);

        ApiError refusal = routed.tryEdit(topic, edits.split(" "));

        assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_CONFIG);
        assertThat(refusal.message()).contains(reason);
    }

    @Test
    void aLoopThatTwoRequestsMakeTogetherIsHeldUp() {
        var one = new ConfigClient(routed.cluster).start(1, "edit topic orders set:rookery.route.r.to=out");
        var other = new ConfigClient(routed.cluster).start(2, "edit topic out set:rookery.route.r.to=orders");
        assertThat(routed.simulation.resultOf(one))
                .isEqualTo(routed.simulation.resultOf(other))
                .containsExactly(ApiError.NONE);

        routed.write("once");

        assertThat(routed.valuesAfter(3000, "orders")).containsExactly("once");
        assertThat(routed.progress("r").trouble()).contains("loop: orders -> out -> orders");
    }

    @Test
    void aTopicCanBeCreatedWithARouteAndCopiesCanBeRoutedOn() {
        routed.createTarget("middle", "rookery.route.on.to=out");
        routed.edit("r.to=middle");

        routed.write("a");

        routed.simulation.runFor(1000);
        assertThat(routed.copies("out").get(0).headers())
                .containsSubsequence("rookery-source-topic=orders", "rookery-source-topic=middle");
    }

    @Test
    void addingARouteNeedsTheRightsToReadAndToWrite() {
        var guarded = new GuardedCluster().start(1);
        guarded.operator.create("orders", List.of(1));
        guarded.add("ALLOW ALTER_CONFIGS TOPIC orders");
        var configs = new ConfigClient(guarded.cluster, guarded.guest);
        String add = "edit topic orders set:rookery.route.r.to=out";

        assertThat(configs.outcome(1, add).message()).contains("'orders'", "READ");
        guarded.add("ALLOW READ TOPIC orders");
        assertThat(configs.outcome(1, add).message()).contains("'out'", "WRITE");
        guarded.add("ALLOW WRITE TOPIC out");
        configs.alter(1, add);

        assertThat(configs.call(1, "edit topic orders set:rookery.route.r.to=secret"))
                .isEqualTo("TOPIC_AUTHORIZATION_FAILED");
        assertThat(guarded.guest.call(1, new DescribeRoutesRequest(null)).partitions())
                .hasSize(1);
        guarded.remove("ALLOW ALTER_CONFIGS TOPIC orders");
        assertThat(guarded.guest.call(1, new DescribeRoutesRequest(null)).partitions())
                .isEmpty();
    }

    @Test
    void noRouteIsAddedBesideABrokerOfAnEarlierRelease() {
        // Broker 3 leads nothing of the source, and hangs up on a request that it does not know.
        routed.cluster.network.onDelivery((node, frame) -> {
            if (node.equals(SimulatedCluster.host(3))
                    && frame.getShort(frame.readerIndex()) == Api.DESCRIBE_ROUTES.key()) {
                frame.setShort(frame.readerIndex(), Short.MAX_VALUE);
            }
        });

        ApiError refusal = routed.tryEdit("orders", "r.to=out");

        assertThat(refusal.code()).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(refusal.message()).contains("Broker 3", "earlier release");
        routed.cluster.network.onDelivery((node, frame) -> {});
        routed.edit("r.to=out");
    }
}
