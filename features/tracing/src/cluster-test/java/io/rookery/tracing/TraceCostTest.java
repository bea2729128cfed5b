package io.rookery.tracing;

import static io.rookery.tracing.TracedCluster.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the trace may cost a cluster that never asks for it. */
class TraceCostTest {
    private static final TopicPartition PROGRESS = new TopicPartition("__rookery_progress", 0);

    @Test
    void noTopicIsCreatedBesideABrokerOfAnEarlierRelease() {
        var traced = new TracedCluster();
        String old = SimulatedCluster.host(traced.coordinator());
        traced.cluster.network.onDelivery((node, frame) -> {
            if (node.equals(old) && frame.getShort(frame.readerIndex()) == Api.COLLECT_TRACE_NOTES.key()) {
                frame.setShort(frame.readerIndex(), Short.MAX_VALUE);
            }
        });
        traced.write(traced.client("shop"), 0, 3);
        traced.pass(30_000);
        assertThat(topics(traced)).containsExactlyInAnyOrder("orders", "__consumer_offsets");

        traced.cluster.network.onDelivery((node, frame) -> {});
        traced.cluster.runUntil(() -> traced.cluster.leader(PROGRESS) > 0);

        assertThat(TracedCluster.events(traced.story(1))).containsExactly("stored shop");
    }

    @Test
    void recordsFromBeforeTheTraceAreReadOnlyForAnAudit() {
        SimulatedCluster cluster = TracedCluster.configured(new SimulatedCluster(20));
        var traced =
                new TracedCluster(cluster.with("rookery.trace.enable", false).start(1, 2, 3), null);
        traced.write(
                traced.admin,
                TestBatches.at(traced.now(), Collections.nCopies(2000, "v").toArray(String[]::new)));
        cluster.with("rookery.trace.enable", true);
        for (int broker = 1; broker <= 3; broker++) {
            cluster.stop(broker);
            cluster.start(broker);
            cluster.awaitIsr(traced.orders, 1, 2, 3);
        }
        traced.settle();

        assertThat(topics(traced)).containsExactlyInAnyOrder("orders", "__consumer_offsets");
        assertThat(stored(traced.audit(cluster.newClient(), 0))).isEqualTo("stored 2000 aborted 0 expired 0");
    }

    @Test
    void aTrickleCostsTheStoreNoWriteInEachIntervalAndIsCountedOnceAfterAKill() {
        var traced = new TracedCluster();
        traced.write(traced.admin, 0, 1);
        traced.settle();
        int before = traced.cluster.bytesOn(1, PROGRESS).readableBytes();

        for (int record = 1; record < 5; record++) {
            traced.write(traced.admin, record, record + 1);
            traced.settle();
        }

        assertThat(traced.cluster.bytesOn(1, PROGRESS).readableBytes())
                .isPositive()
                .isEqualTo(before);
        traced.kill(traced.leader());
        assertThat(stored(traced.audit())).isEqualTo("stored 5 aborted 0 expired 0");
    }

    @Test
    void anUnavailableStoreHoldsUpNeitherATrimNorAnAudit() {
        var traced = new TracedCluster();
        traced.transact(traced.admin, true, "a", "b");
        traced.settle();
        new ConfigClient(traced.cluster)
                .alter(traced.leader(), "edit topic __rookery_progress set:min.insync.replicas=3");
        traced.kill(traced.leader());
        long before = traced.now();

        assertThat(stored(traced.audit(traced.cluster.newClient(), 0))).isEqualTo("stored 2 aborted 0 expired 0");
        traced.trim(1);

        assertThat(traced.now() - before).isLessThan(6000);
    }

    private static List<String> topics(TracedCluster traced) {
        return traced.cluster.newClient().metadata(traced.leader()).topics().stream()
                .map(topic -> topic.name())
                .toList();
    }
}
