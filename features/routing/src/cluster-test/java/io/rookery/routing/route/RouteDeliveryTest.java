package io.rookery.routing.route;

import static io.rookery.routing.route.RoutedCluster.ORDERS;
import static io.rookery.routing.route.RoutedCluster.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.routing.route.RoutedCluster.Copy;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RouteDeliveryTest {
    private final RoutedCluster routed = RoutedCluster.ofThree();
    private final Simulation simulation = routed.simulation;

    @BeforeEach
    void createTarget() {
        routed.createTarget("out");
    }

    @Test
    void aRouteStartsWithTheNextRecordAndCopiesWhatMatches() {
        routed.write("before region=eu");
        assertThat(routed.cluster.leader(new TopicPartition(InternalTopics.PROGRESS, 0)))
                .isNegative();

        routed.edit("europe.to=out", "europe.where=region='eu'");
        routed.write(TestBatches.withHeaders(Codec.ZSTD, 1234, "no region=us", "yes region=eu empty= none")
                .build());

        simulation.runFor(1000);
        assertThat(routed.copies("out")).singleElement().satisfies(copy -> {
            assertThat(copy.value()).isEqualTo("yes");
            assertThat(copy.key()).isNull();
            assertThat(copy.timestamp()).isBetween(simulation.wallMillis() - 1000, simulation.wallMillis());
            assertThat(copy.headers())
                    .containsExactly(
                            "region=eu",
                            "empty=",
                            "none",
                            "rookery-source-topic=orders",
                            "rookery-source-partition=0",
                            "rookery-source-offset=2",
                            "rookery-source-timestamp=1234");
        });
        assertThat(RecordBatch.first(routed.cluster.bytesOn(3, new TopicPartition("out", 0)))
                        .codecId())
                .isEqualTo(Codec.ZSTD.id());
    }

    @Test
    void anUndelayedRecordWaitsForNoTimer() {
        routed.edit("all.to=out");
        routed.write("first");
        simulation.runFor(1000);

        routed.write("second");
        simulation.runReady();

        assertThat(routed.cluster.logOn(3, new TopicPartition("out", 0))).containsExactly("first", "second");
    }

    @Test
    void keysGoToTheirPartitionsInOrderFromTheBeginning() {
        routed.createTarget("wide", List.of(List.of(1, 2, 3), List.of(2, 3, 1), List.of(3, 1, 2)));
        routed.write(TestBatches.keyed(simulation.wallMillis(), "a=1", "eu=2", "a=3", "four=4", "a"));

        routed.edit("all.to=wide", "all.from.beginning=true");
        simulation.runFor(1000);

        assertThat(routed.copies("wide").stream().map(copy -> copy.partition() + ":" + copy.key() + "=" + copy.value()))
                .containsExactly("1:a=1", "1:eu=2", "1:a=3", "1:a=null", "2:four=4");
    }

    @Test
    void aRecordIsDeliveredWhenItsOwnTimeOrTheRoutesDelayIsUp() {
        routed.edit("late.to=out", "late.delay.ms=5000");
        simulation.runFor(1000);
        long now = simulation.wallMillis();
        String large = "x".repeat(3000);

        // The producer's clock is a day behind, which must not count.
        routed.write(TestBatches.withHeaders(
                        Codec.GZIP,
                        now - 86_400_000,
                        "a",
                        large,
                        "b",
                        "at rookery-deliver-at=" + (now + 7000),
                        "soon rookery-delay-ms=2000",
                        "now rookery-delay-ms=0")
                .build());

        assertThat(routed.valuesAfter(1999, "out")).containsExactly("now");
        var progress = routed.progress("late");
        assertThat(List.of(
                        progress.waitingRecords(),
                        progress.unreadOffsets(),
                        progress.nextDueMs(),
                        progress.owedOffset()))
                .containsExactly(5L, 0L, now + 2000, 0L);
        assertThat(progress.trouble()).isEmpty();
        assertThat(routed.valuesAfter(5100, "out")).containsExactly("now", "soon", "a", large, "b", "at");
        List<Long> due = List.of(0L, 2000L, 5000L, 5000L, 5000L, 7000L);
        List<Copy> copies = routed.copies("out");
        for (int index = 0; index < due.size(); index++) {
            assertThat(copies.get(index).timestamp() - now - due.get(index)).isBetween(0L, 20L);
        }
        assertThat(routed.progress("late").owedOffset()).isEqualTo(6);
    }

    @Test
    void onlyCommittedRecordsAreCopied() {
        routed.edit("all.to=out");
        inTransaction(7, "k=aborted");
        inTransaction(8, "k=committed");
        routed.write("plain");
        assertThat(routed.valuesAfter(1000, "out")).isEmpty();

        end(7, false);
        end(8, true);

        assertThat(routed.valuesAfter(100, "out")).containsExactly("committed", "plain");
        assertThat(routed.progress("all").owedOffset()).isEqualTo(5);
    }

    @Test
    void aRecordThatExpiresWhileItWaitsIsNotDelivered() {
        routed.alter("orders", "set:rookery.record.ttl.enable=true");
        routed.edit("late.to=out", "late.delay.ms=3000");
        routed.write(
                "void rookery-ttl-ms=2000", "valid rookery-ttl-ms=4000", "x".repeat(3000) + " rookery-ttl-ms=2000");

        assertThat(routed.valuesAfter(5000, "out")).containsExactly("valid");
    }

    @Test
    void aBurstIsPacedAndHoldsUpNoOtherRoute() {
        routed.createTarget("other");
        new ConfigClient(routed.cluster).alter(1, "edit broker - set:rookery.routing.due.records.per.second=10000");
        routed.edit(
                "burst.to=out",
                "burst.delay.ms=5000",
                "burst.where=own<>'yes'",
                "other.to=other",
                "other.where=own='yes'");
        List<String> burst = numbered("b", 20_000);
        long due = simulation.wallMillis() + 5000;
        routed.write(TestBatches.withHeaders(
                        Codec.LZ4,
                        due - 5000,
                        burst.stream().map(value -> value + " own=no").toArray(String[]::new))
                .build());
        routed.write("timely own=yes rookery-deliver-at=" + (due + 500));

        assertThat(routed.valuesAfter(6000, "out")).hasSizeBetween(9000, 11_000);
        assertThat(routed.copies("other").get(0).timestamp() - due).isBetween(500L, 520L);
        assertThat(routed.valuesAfter(1200, "out")).isEqualTo(burst);
    }

    @Test
    void recordsThatFallDueOneByOneShareSteps() {
        routed.edit("all.to=out");
        long first = simulation.wallMillis() + 3000;
        routed.write(IntStream.range(0, 200)
                .mapToObj(index -> "r" + index + " rookery-deliver-at=" + (first + index))
                .toArray(String[]::new));

        assertThat(routed.valuesAfter(3220, "out")).hasSize(200);
        assertThat(routed.copies("out").stream().map(copy -> copy.timestamp()).distinct())
                .hasSizeBetween(10, 12);
    }

    @Test
    void aMissingTargetHoldsUpItsRouteAlone() {
        routed.edit("lost.to=later", "all.to=out");
        routed.write("a", "b");

        assertThat(routed.valuesAfter(3000, "out")).containsExactly("a", "b");
        var progress = routed.progress("lost");
        assertThat(progress.trouble()).startsWith("The target 'later' does not exist.");
        assertThat(progress.troubleMs()).isGreaterThan(2000);
        assertThat(progress.unreadOffsets()).isEqualTo(2);

        routed.createTarget("later");
        assertThat(routed.valuesAfter(1000, "later")).containsExactly("a", "b");
        assertThat(routed.progress("lost").trouble()).isEmpty();
    }

    @Test
    void aRefusedRecordHoldsUpItsRouteUntilTheTargetTakesIt() {
        routed.alter("out", "set:max.message.bytes=1000");
        routed.edit("all.to=out");
        List<String> values = new ArrayList<>(numbered("v", 40));
        values.set(30, "x".repeat(2000));
        routed.write(values.toArray(String[]::new));

        assertThat(routed.valuesAfter(3000, "out")).isEqualTo(values.subList(0, 30));
        assertThat(routed.progress("all").trouble())
                .startsWith("out-0 refuses the record at offset 30 with MESSAGE_TOO_LARGE");

        routed.alter("out", "set:max.message.bytes=5000");
        assertThat(routed.valuesAfter(1000, "out")).isEqualTo(values);
    }

    @Test
    void retentionSparesWhatIsOwedOnEveryReplica() {
        var brief = new RoutedCluster(
                RoutedCluster.brokers(1)
                        .with("log.retention.check.interval.ms", 1000)
                        .with("log.initial.task.delay.ms", 0)
                        .start(1, 2, 3),
                List.of(2, 3, 1),
                "retention.ms=1000",
                "segment.bytes=200");
        brief.createTarget("out");
        brief.edit("all.to=out");
        String pad = " pad=" + "p".repeat(60);
        for (String entry : List.of("gone", "owed rookery-delay-ms=20000", "behind")) {
            brief.write(entry + pad);
        }

        assertThat(brief.valuesAfter(15_000, "out")).containsExactly("gone", "behind");
        for (int broker : List.of(1, 2, 3)) {
            assertThat(brief.cluster.logOn(broker, ORDERS)).containsExactly("owed", "behind");
        }
        assertThat(brief.valuesAfter(10_000, "out")).containsExactly("gone", "behind", "owed");
        for (int broker : List.of(1, 2, 3)) {
            assertThat(brief.cluster.logOn(broker, ORDERS)).isEmpty();
        }
    }

    private void inTransaction(long producerId, String entry) {
        ProduceRequest request = SimulatedClient.produceRequest(
                        ORDERS, SimulatedClient.ALL, TestBatches.transactional(producerId, 0, 0, entry))
                .toBuilder()
                .transactionalId("t")
                .build();
        assertThat(SimulatedClient.only(routed.client().call(2, request, 11)).errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    private void end(long producerId, boolean commits) {
        var marker = WriteTxnMarkersRequest.Marker.builder()
                .producerId(producerId)
                .transactionResult(commits)
                .topics(List.of(new WriteTxnMarkersRequest.Topic(ORDERS.topic(), List.of(0))));
        routed.client().call(2, new WriteTxnMarkersRequest(List.of(marker.build())));
    }
}
