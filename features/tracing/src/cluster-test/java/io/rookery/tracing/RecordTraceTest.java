package io.rookery.tracing;

import static io.rookery.tracing.TracedCluster.events;
import static io.rookery.tracing.TracedCluster.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Searches and stories, what they cost, and who may have them. */
class RecordTraceTest {
    @Test
    void eachOfManyInterleavedProducersIsNamedFromFewBytes() {
        var traced = new TracedCluster();
        List<SimulatedClient> producers = IntStream.range(0, 6)
                .mapToObj(number -> traced.client("p" + number))
                .toList();
        for (int offset = 0; offset < 600; offset++) {
            int number = offset % 6;
            traced.write(
                    producers.get(number),
                    number < 3 ? TestBatches.idempotent(100 + number, 0, offset / 6, "v") : TestBatches.of("v"));
        }

        assertThat(LongStream.of(300, 302, 303, 305)
                        .mapToObj(offset -> events(traced.story(offset)).get(0)))
                .containsExactly("stored p0", "stored p2", "stored p3", "stored p5");
        assertThat(traced.cluster.bytesOn(1, TracedCluster.NOTES).readableBytes())
                .isLessThan(2000);
    }

    @Test
    void anIdleClusterHasNoNotesAndABusyOneComesToRest() {
        var traced = new TracedCluster();
        traced.pass(30_000);
        assertThat(traced.cluster.leader(TracedCluster.NOTES)).isNegative();

        traced.write(traced.admin, 0, 3);
        traced.pass(30_000);
        int bytes = traced.cluster.bytesOn(1, TracedCluster.NOTES).readableBytes();
        traced.pass(120_000);

        assertThat(traced.cluster.bytesOn(1, TracedCluster.NOTES).readableBytes())
                .isPositive()
                .isEqualTo(bytes);
        assertThat(traced.admin.metadata(1).topics())
                .filteredOn(topic -> !topic.isInternal())
                .extracting(MetadataResponse.Topic::name)
                .containsExactly("orders");
        assertThat(traced.admin.produce(traced.cluster.leader(TracedCluster.NOTES), TracedCluster.NOTES, 1, "forged"))
                .startsWith("INVALID_TOPIC");
    }

    @Test
    void anExpiredRecordIsFoundToldAndCounted() {
        var traced = new TracedCluster("rookery.record.ttl.enable=true");
        traced.write(
                traced.admin,
                TestBatches.withHeaders(
                                Codec.GZIP,
                                traced.now(),
                                "a id=1 rookery-ttl-ms=5000",
                                "b id=2 rookery-ttl-ms=900000",
                                "c id=3")
                        .build());
        traced.settle();

        assertThat(traced.search(SearchRecordsRequest.builder().topic("orders").headers(List.of("id=1"))))
                .containsExactly(0L);
        assertThat(events(traced.story(0))).containsExactly("stored test", "expired");
        assertThat(events(traced.story(1))).containsExactly("stored test", "expires");
        assertThat(stored(traced.audit())).isEqualTo("stored 3 aborted 0 expired 1");
    }

    @Test
    void aSearchGoesOnFromItsCursorAndUsesTheTimeIndex() {
        var traced = new TracedCluster();
        traced.write(traced.admin, TestBatches.keyed(traced.now(), "k=1", "other=2", "k=3", "k=4"));
        traced.pass(1000);
        long later = traced.now();
        traced.write(traced.admin, TestBatches.keyed(later, "k=5"));

        assertThat(traced.search(
                        SearchRecordsRequest.builder().topic("orders").key("k").limit(1)))
                .containsExactly(0L, 2L, 3L, 4L);
        assertThat(traced.search(
                        SearchRecordsRequest.builder().topic("orders").key("k").sinceMs(later)))
                .containsExactly(4L);
    }

    @Test
    void aReaderOfTheTopicSeesOnlyGroupsThatItMayDescribeAndNeverTheNotes() {
        var guarded = new GuardedCluster();
        TracedCluster.configured(guarded.cluster).start(1);
        var traced = new TracedCluster(guarded.cluster, guarded.operator);
        traced.write(traced.admin, 0, 3);
        traced.read(traced.admin, "open", 0, 1);
        traced.read(traced.admin, "secret", 0, 2);
        assertThat(guarded.guest
                        .call(1, new TraceRecordRequest("orders", 0, 0, 0))
                        .errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);

        guarded.add("ALLOW READ TOPIC *", "ALLOW DESCRIBE GROUP open");

        assertThat(traced.story(guarded.guest, "orders", 0).toString())
                .contains("open")
                .doesNotContain("secret");
        assertThat(traced.audit(guarded.guest, 0).groups())
                .extracting(AuditTopicResponse.GroupPeriod::group)
                .containsExactly("open");
        assertThat(guarded.guest
                        .call(1, new AuditTopicRequest("orders", "secret", 0, 600_000, null, 0))
                        .errorCode())
                .isEqualTo(ErrorCode.GROUP_AUTHORIZATION_FAILED);
        assertThat(SimulatedClient.only(guarded.guest.fetch(
                                1, SimulatedClient.fetchRequest(SimulatedClient.position(TracedCluster.NOTES, 0))))
                        .errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    }
}
