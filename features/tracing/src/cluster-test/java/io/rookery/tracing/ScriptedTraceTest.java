package io.rookery.tracing;

import static io.rookery.tracing.TracedCluster.counts;
import static io.rookery.tracing.TracedCluster.events;
import static io.rookery.tracing.TracedCluster.findings;
import static io.rookery.tracing.TracedCluster.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The known right answers after a run with transactions, a queue, a route, a seek, retention and a killed broker. */
class ScriptedTraceTest {
    private static final byte ACCEPT = 1;
    private static final byte RELEASE = 2;
    private static final byte REJECT = 3;

    private final TracedCluster traced = new TracedCluster();
    private final SimulatedClient shop = traced.client("shop");
    private final SimulatedClient worker = traced.client("worker");
    private int sessionEpoch;

    @Test
    void theTraceAndTheAuditTellWhatHappened() {
        var configs = new ConfigClient(traced.cluster);
        traced.admin.create("copies", List.of(1, 2, 3));
        traced.admin.create("dlq.orders", List.of(3, 2, 1), "errors.deadletterqueue.group.enable=true");
        configs.alter(1, "edit topic orders set:rookery.route.all.to=copies set:segment.ms=30000");
        joinQueue();

        traced.write(shop, 0, 4);
        traced.transact(shop, true, "paid", "k5"); // 4 and 5, and a marker
        traced.transact(shop, false, "void", "k8"); // 7 and 8, and a marker
        traced.write(shop, 10, 12);
        traced.read(traced.client("billing-app"), "billing", 0, 12);
        traced.read(traced.client("search-app"), "search", 0, 2);
        traced.read(traced.client("archive-app"), "archive", 0, 3);
        work();
        traced.reset("search", 11);
        traced.settle();
        // These are counted by nobody before their leader dies.
        traced.transact(shop, false, "lost"); // 12, and a marker
        traced.write(shop, 14, 15);
        traced.kill(traced.leader());

        assertThat(traced.search(SearchRecordsRequest.builder().topic("orders").key("void")))
                .containsExactly(7L);
        TraceRecordResponse paid = traced.story(4);
        assertThat(events(paid))
                .containsSubsequence(
                        "stored shop",
                        "transaction-committed",
                        "route-due",
                        "fetched billing billing-app",
                        "committed billing billing-app",
                        "pending archive")
                .containsSubsequence(
                        "acquired jobs",
                        "released jobs",
                        "acquired jobs",
                        "rejected jobs",
                        "dead-lettered jobs",
                        "skipped search rookery-seek");
        assertThat(paid.caveats())
                .anyMatch(caveat -> caveat.contains("may be missing"))
                .anyMatch(caveat -> caveat.contains("not processing"));
        assertThat(paid.links())
                .extracting(link -> link.topic() + traced.follow(link))
                .containsExactly("dlq.orders[0]", "copies[4]");
        assertThat(events(traced.story(traced.admin, "copies", 4))).containsExactly("stored", "origin");
        assertThat(events(traced.story(7)))
                .contains("transaction-aborted", "not-routed", "passed-over jobs")
                .doesNotContain("skipped search rookery-seek");

        traced.pass(40_000);
        configs.alter(traced.leader(), "edit topic orders set:retention.ms=1");
        traced.cluster.runUntil(() ->
                traced.admin.listOffset(traced.leader(), traced.orders, -2).offset() == 15);
        traced.settle();

        AuditTopicResponse audit = traced.audit();
        assertThat(stored(audit)).isEqualTo("stored 12 aborted 3 expired 0");
        assertThat(counts(audit, "billing")).isEqualTo("committed 8 again 0 skipped 0 removed 1 unknown 0");
        assertThat(counts(audit, "search")).isEqualTo("committed 2 again 0 skipped 5 removed 2 unknown 0");
        assertThat(counts(audit, "archive")).isEqualTo("committed 3 again 0 skipped 0 removed 6 unknown 0");
        assertThat(counts(audit, "jobs")).isEqualTo("committed 8 again 1 skipped 0 removed 1 unknown 0");
        assertThat(findings(audit))
                .containsExactlyInAnyOrder(
                        "search skipped 2-10 (5)",
                        "archive removed 3-14 (6)",
                        "billing removed 14-14 (1)",
                        "search removed 11-14 (2)",
                        "jobs removed 14-14 (1)");
        assertThat(events(traced.story(4))).containsSubsequence("stored shop", "removed-unread archive", "removed");
    }

    @Test
    void aQueueThatIsMovedOnSkipsWhatItHadNotFinished() {
        traced.write(shop, 0, 9);
        startQueueAt(2);
        startQueueAt(7);

        assertThat(findings(traced.audit())).containsExactly("jobs skipped 2-6 (5)");
        assertThat(events(traced.story(7))).containsExactly("stored shop", "pending jobs");
    }

    @Test
    void whatANewQueueFinishedJustBeforeAKillIsCounted() {
        traced.write(shop, 0, 6);
        traced.settle();
        joinQueue();
        traced.pass(10_100 - traced.now() % 10_000);
        take(1);
        traced.pass(1000);
        take(3);
        acknowledge(0, ACCEPT);
        acknowledge(2, ACCEPT);
        acknowledge(3, ACCEPT);
        traced.kill(traced.leader());

        assertThat(counts(traced.audit(), "jobs")).isEqualTo("committed 3 again 0 skipped 0 removed 0 unknown 3");
    }

    @Test
    void aJobThatWasOvertakenAndFinishedJustBeforeAKillIsCounted() {
        traced.write(shop, 0, 6);
        joinQueue();
        take(4);
        acknowledge(2, ACCEPT);
        traced.settle();
        traced.pass(10_100 - traced.now() % 10_000);
        acknowledge(0, ACCEPT);
        traced.kill(traced.leader());

        assertThat(counts(traced.audit(), "jobs")).isEqualTo("committed 2 again 0 skipped 0 removed 0 unknown 1");
    }

    @Test
    void whatAQueueWithoutWorkersLosesIsAMetric() {
        traced.write(shop, 0, 9);
        startQueueAt(2);
        traced.settle();
        // The next leader has no cause to load the queue.
        traced.kill(traced.leader());
        traced.trim(5);
        traced.pass(25_000);

        assertThat(new HttpReader(traced.cluster, traced.leader()).metrics())
                .containsEntry("rookery_missed_records{cause=\"removed\",group=\"jobs\",topic=\"orders\"}", 3.0);
    }

    private void startQueueAt(long start) {
        var partitions = List.of(new AlterShareGroupOffsetsRequest.Partition(0, start));
        var request = new AlterShareGroupOffsetsRequest(
                "jobs", List.of(new AlterShareGroupOffsetsRequest.Topic("orders", partitions)));
        assertThat(traced.admin.call(traced.coordinator(), request).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private void joinQueue() {
        var settings = Stream.of(
                        "share.auto.offset.reset=earliest",
                        "share.isolation.level=read_committed",
                        "errors.deadletterqueue.topic.name=dlq.orders")
                .map(pair -> pair.split("="))
                .map(pair -> new IncrementalAlterConfigsRequest.Config(pair[0], (byte) 0, pair[1]))
                .toList();
        traced.admin.call(
                1,
                new IncrementalAlterConfigsRequest(
                        List.of(new IncrementalAlterConfigsRequest.Resource((byte) 32, "jobs", settings)), false));
        traced.pass(200);
        assertThat(worker.call(
                                traced.coordinator(),
                                new ShareGroupHeartbeatRequest("jobs", "member", 0, null, List.of("orders")))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    /** Accepts every record but that at offset 4, which it releases and then rejects. */
    private void work() {
        for (int outcomes = 0; outcomes < 9; outcomes++) {
            ShareFetchResponse.Acquired acquired = takeOne();
            long offset = acquired.firstOffset();
            acknowledge(offset, offset != 4 ? ACCEPT : acquired.deliveryCount() == 1 ? RELEASE : REJECT);
        }
        traced.pass(1000);
    }

    private void take(int records) {
        for (int taken = 0; taken < records; taken++) {
            takeOne();
        }
    }

    private ShareFetchResponse.Acquired takeOne() {
        var topics = List.of(new ShareFetchRequest.Topic(
                traced.cluster.topicId("orders"), List.of(new ShareFetchRequest.Partition(0, List.of()))));
        List<ShareFetchResponse.Acquired> acquired = List.of();
        while (acquired.isEmpty()) {
            ShareFetchResponse fetched = worker.call(
                    traced.leader(),
                    ShareFetchRequest.builder()
                            .groupId("jobs")
                            .memberId("member")
                            .shareSessionEpoch(sessionEpoch++)
                            .topics(topics)
                            .maxWaitMs(500)
                            .maxRecords(1)
                            .shareAcquireMode((byte) 1)
                            .build());
            fetched.release();
            assertThat(sessionEpoch).isLessThan(100);
            acquired = fetched.responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .flatMap(partition -> partition.acquiredRecords().stream())
                    .toList();
        }
        return acquired.get(0);
    }

    private void acknowledge(long offset, byte outcome) {
        var partition = new ShareAcknowledgeRequest.Partition(
                0, List.of(new ShareAcknowledgeRequest.Acknowledgement(offset, offset, List.of(outcome))));
        worker.call(
                traced.leader(),
                ShareAcknowledgeRequest.builder()
                        .groupId("jobs")
                        .memberId("member")
                        .shareSessionEpoch(sessionEpoch++)
                        .topics(List.of(new ShareAcknowledgeRequest.Topic(
                                traced.cluster.topicId("orders"), List.of(partition))))
                        .build());
    }
}
