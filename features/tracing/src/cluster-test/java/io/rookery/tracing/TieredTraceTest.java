package io.rookery.tracing;

import static io.rookery.tracing.TracedCluster.counts;
import static io.rookery.tracing.TracedCluster.events;
import static io.rookery.tracing.TracedCluster.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.RemoteOnly;
import org.junit.jupiter.api.Test;

/** The trace and the audit of records that are only in remote storage. */
class TieredTraceTest {
    private final SimulatedCluster cluster = TracedCluster.configured(new SimulatedCluster(20));
    private final RemoteOnly remote = new RemoteOnly(cluster);
    private final TracedCluster traced =
            new TracedCluster(cluster.start(1, 2, 3), null, RemoteOnly.settings("rookery.record.ttl.enable=true"));

    @Test
    void recordsAreFoundToldAndCountedAndNoneCountsAsRemoved() {
        traced.write(traced.admin, 0, 3);
        traced.pass(1000);
        long later = traced.now();
        traced.transact(traced.admin, false, "k1");
        traced.write(
                traced.admin,
                TestBatches.withHeaders(Codec.NONE, traced.now(), "a id=1 rookery-ttl-ms=5000")
                        .build());
        traced.write(traced.admin, 1, 2);
        remote.awaitOffload(traced.orders);
        traced.read(traced.client("app"), "g", 0, 2);
        traced.settle();

        assertThat(traced.search(SearchRecordsRequest.builder().topic("orders").key("k1")))
                .containsExactly(1L, 3L, 6L);
        assertThat(traced.search(
                        SearchRecordsRequest.builder().topic("orders").key("k1").sinceMs(later)))
                .containsExactly(3L, 6L);
        assertThat(events(traced.story(5))).contains("stored test", "expired");
        AuditTopicResponse audit = traced.audit();
        assertThat(stored(audit)).isEqualTo("stored 6 aborted 1 expired 1");
        assertThat(counts(audit, "g")).isEqualTo("committed 2 again 0 skipped 0 removed 0 unknown 0");
    }

    @Test
    void whatRemoteRetentionTakesFromAGroupIsReported() {
        traced.write(traced.admin, 0, 5);
        traced.read(traced.client("app"), "g", 0, 2);
        remote.awaitOffload(traced.orders);

        new ConfigClient(cluster).alter(1, "edit topic orders set:retention.ms=1000");
        cluster.runUntil(() -> remote.bucket.keysWith("/segments/").isEmpty());
        traced.settle();

        AuditTopicResponse audit = traced.audit();
        assertThat(stored(audit)).isEqualTo("stored 5 aborted 0 expired 0");
        assertThat(counts(audit, "g")).isEqualTo("committed 2 again 0 skipped 0 removed 3 unknown 0");
    }
}
