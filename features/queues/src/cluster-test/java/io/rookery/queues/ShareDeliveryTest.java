package io.rookery.queues;

import static io.rookery.queues.ShareScenario.newCluster;
import static io.rookery.queues.ShareScenario.numbered;
import static io.rookery.queues.ShareWorker.ACCEPT;
import static io.rookery.queues.ShareWorker.GROUP;
import static io.rookery.queues.ShareWorker.REJECT;
import static io.rookery.queues.ShareWorker.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which records a share group is handed. */
class ShareDeliveryTest {
    private final SimulatedCluster cluster = newCluster();

    @ParameterizedTest
    @CsvSource({
        "earliest, old#1 recent#1 new#1",
        "by_duration:PT1H, recent#1 new#1",
        "by_duration:PT1S, new#1",
        "latest, new#1"
    })
    void aGroupStartsWhereItsSettingSaysAndStaysThere(String reset, String expected) {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.configure("share.auto.offset.reset=" + reset);
        queue.write(TestBatches.at(cluster.simulation.wallMillis() - 7_200_000, "old"));
        queue.write(TestBatches.at(cluster.simulation.wallMillis() - 60_000, "recent"));
        assertThat(queue.describe().startOffset()).isEqualTo(-1);
        queue.client.call(2, queue.describeRequest(true));
        queue.write("new");
        queue.configure("share.auto.offset.reset=latest");

        assertThat(queue.worker().await(expected.split(" ").length)).containsExactly(expected.split(" "));
    }

    @ParameterizedTest
    @EnumSource(
            value = Codec.class,
            names = {"NONE", "LZ4", "ZSTD"})
    void aSingleRecordDoesNotBringItsWholeBatch(Codec codec) {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.write(TestBatches.withHeaders(codec, TestBatches.TIMESTAMP, numbered(500))
                .build());
        ShareWorker worker = queue.worker();
        worker.await(1);
        worker.await(1);

        ShareWorker.Fetched fetched = worker.fetch(worker.request(1, 100));

        assertThat(fetched.records()).containsExactly("job2#1");
        assertThat(fetched.bytes()).isLessThan(80);
        assertThat(worker.fetch(worker.request(1, 100).shareAcquireMode((byte) 0))
                        .records())
                .hasSize(497);
    }

    @Test
    void aLockRunsOutWithNobodyAskingAndTheLimitEndsTheRecord() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.configure("share.delivery.count.limit=2");
        queue.write("a");
        ShareWorker slow = queue.worker();
        slow.await(1);
        long start = queue.now();
        ShareWorker other = queue.worker();

        assertThat(other.fetch(other.request(1, 60_000)).records()).containsExactly("a#2");
        assertThat(queue.now() - start).isBetween(29_990L, 30_050L);
        assertThat(slow.tryAcknowledging(0, 0, ACCEPT)).isEqualTo(ErrorCode.INVALID_RECORD_STATE);

        cluster.simulation.runFor(31_000);
        assertThat(queue.metric("records_exhausted_total")).isOne();
        assertThat(queue.describe()).matches(partition -> partition.lag() == 0 && partition.dead() == 1);
    }

    @ParameterizedTest
    @CsvSource({"read_committed, kept#1, last#1", "read_uncommitted, kept#1 aborted#1 open#1 last#1, ''"})
    void theIsolationLevelDecidesAndMarkersAreNeverHandedOut(String level, String before, String after) {
        ShareScenario queue = ShareScenario.on(cluster.with("transaction.partition.verification.enable", false));
        queue.configure("share.isolation.level=" + level);
        transact(queue, 1, "kept");
        end(queue, 1, true);
        transact(queue, 2, "aborted");
        end(queue, 2, false);
        transact(queue, 3, "open");
        queue.write("last");
        ShareWorker worker = queue.worker();

        assertThat(String.join(" ", worker.take(10))).isEqualTo(before);
        end(queue, 3, false);
        assertThat(String.join(" ", worker.take(10))).isEqualTo(after);
        assertThat(queue.describe().waiting()).isZero();
    }

    @Test
    void aFilterGetsThroughALongStretchWithoutAMatchAndABadOneIsRefused() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.configure("rookery.share.filter=region = 'eu' AND amount > 100");
        IntStream.range(0, 12).forEach(index -> queue.write("x".repeat(300_000) + " region=us"));
        queue.write(
                "big region=eu amount=500",
                "small region=eu amount=20",
                "bare",
                "just region=eu amount=101",
                "far region=us amount=500");
        ShareWorker worker = queue.worker();

        assertThat(worker.fetch(worker.request(10, 5000)).records()).containsExactly("big#1", "just#1");
        assertThat(queue.describe().lag()).isEqualTo(2);
        assertThat(queue.tryConfiguring(queue.client, "rookery.share.filter=region = ")
                        .errorCode())
                .isEqualTo(ErrorCode.INVALID_CONFIG);
        assertThat(queue.tryConfiguring(queue.client, "rookery.share.retry.backoff.ms=5,-1")
                        .errorMessage())
                .contains("30 days");
    }

    @Test
    void aRecordThatExpiresAfterItWasReadOrReleasedIsNotHandedOut() {
        ShareScenario queue = ShareScenario.on(cluster, "rookery.record.ttl.enable=true");
        ShareWorker worker = queue.worker();
        worker.take(1);
        queue.write("a rookery-ttl-ms=2000", "b rookery-ttl-ms=2000", "c");
        assertThat(worker.await(1)).containsExactly("a#1");
        worker.acknowledge(0, 0, RELEASE);

        cluster.simulation.runFor(2001);

        assertThat(worker.await(1)).containsExactly("c#1");
        assertThat(queue.describe().lag()).isOne();
    }

    @Test
    void releasedRecordsThatCompactionRemovesHoldNothingUp() { // KAFKA-17351
        ShareScenario queue = ShareScenario.on(
                cluster, "cleanup.policy=compact", "segment.bytes=100", "min.cleanable.dirty.ratio=0.01");
        queue.write(TestBatches.keyed(TestBatches.TIMESTAMP, "a=gone", "b=kept"));
        queue.write(TestBatches.keyed(TestBatches.TIMESTAMP, "c=gone"));
        ShareWorker worker = queue.worker();
        worker.await(3);
        worker.acknowledge(0, 2, RELEASE);
        queue.write(TestBatches.keyed(TestBatches.TIMESTAMP, "a=new", "c=new"));
        queue.write(TestBatches.keyed(TestBatches.TIMESTAMP, "d=last"));
        cluster.simulation.runFor(45_000);
        assertThat(cluster.logOn(2, queue.jobs)).doesNotContain("gone");

        assertThat(worker.await(4)).containsExactlyInAnyOrder("kept#2", "new#1", "new#1", "last#1");
        assertThat(worker.take(1)).isEmpty();
        assertThat(queue.describe()).matches(partition -> partition.startOffset() == 1 && partition.lag() == 4);
    }

    @Test
    void recordsThatAreRemovedUnfinishedAreCountedAndShown() {
        ShareScenario queue = ShareScenario.on(cluster);
        long written = cluster.simulation.wallMillis();
        queue.write(numbered(10));
        ShareWorker worker = queue.worker();
        worker.await(2);
        worker.acknowledge(0, 1, ACCEPT, RELEASE);

        queue.trim(6);

        assertThat(worker.await(1)).containsExactly("job6#1");
        assertThat(queue.groupMetric("records_removed_total")).isEqualTo(5);
        cluster.simulation.runFor(200);
        queue.killLeader();
        assertThat(queue.describe())
                .matches(partition -> partition.removedByRetention() == 5
                        && partition.waiting() == 4
                        && partition.oldestTimestamp() == written);
    }

    @Test
    void atTheLimitOfRangesRetriesGoOnAndNewRecordsWait() {
        ShareScenario queue = ShareScenario.on(cluster.with("rookery.share.partition.max.ranges", 100));
        queue.configure("rookery.share.retry.backoff.ms=5000");
        queue.write(numbered(300));
        ShareWorker worker = queue.worker();
        worker.await(200);
        worker.acknowledge(
                0,
                199,
                IntStream.range(0, 200)
                        .mapToObj(offset -> offset % 2 == 0 ? RELEASE : ACCEPT)
                        .toArray(Byte[]::new));

        assertThat(worker.take(1)).isEmpty();
        assertThat(queue.describe().problem()).contains("rookery.share.partition.max.ranges");
        assertThat(queue.redrive(1L).errorCode()).isEqualTo(ErrorCode.THROTTLING_QUOTA_EXCEEDED);
        assertThat(worker.await(100)).allMatch(record -> record.endsWith("#2"));
        worker.acknowledge(0, 0, ACCEPT);
        assertThat(worker.await(1)).containsExactly("job200#1");
    }

    @Test
    void aRedriveGivesFinishedRecordsAFreshCountAndTellsOfTheOthers() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.write("trimmed", "dead", "done", "held");
        assertThat(queue.redrive(1L).errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        ShareWorker worker = queue.worker();
        worker.await(4);
        worker.acknowledge(0, 2, REJECT, REJECT, ACCEPT);
        queue.trim(1);

        var answer = queue.redrive(0L, 1L, 3L, 99L);

        assertThat(answer.missingOffsets()).containsExactly(0L);
        assertThat(answer.unfinishedOffsets()).containsExactly(3L, 99L);
        queue.killLeader();
        assertThat(queue.worker().await(2)).containsExactly("dead#1", "held#1");
    }

    @Test
    void eachStepNeedsItsRights() {
        var guarded = new GuardedCluster().start(1);
        var queue = new ShareScenario(guarded.cluster, guarded.operator, List.of(1));
        queue.write("a", "b");
        ShareWorker worker = queue.worker(guarded.guest, 1);
        assertThat(worker.fetch(worker.request(1, 0)).response().errorCode())
                .isEqualTo(ErrorCode.GROUP_AUTHORIZATION_FAILED);

        guarded.add("ALLOW READ GROUP workers", "ALLOW ALTER_CONFIGS GROUP workers");
        worker.epoch = 0;
        assertThat(worker.fetch(worker.request(1, 0)).partition().errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(guarded.guest.call(1, queue.describeRequest(false)).toString())
                .contains("TOPIC_AUTHORIZATION_FAILED");
        assertThat(guarded.guest
                        .call(1, new RedriveShareRecordsRequest(GROUP, queue.topicId, 0, List.of(0L), List.of(), null))
                        .errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(queue.tryConfiguring(guarded.guest, "errors.deadletterqueue.topic.name=dlq.jobs")
                        .errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);

        guarded.add("ALLOW READ TOPIC jobs", "ALLOW WRITE TOPIC dlq.jobs");
        assertThat(worker.await(1)).containsExactly("a#1");
        assertThat(guarded.guest
                        .call(1, queue.describeRequest(false))
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .held())
                .isOne();
        assertThat(guarded.guest.call(1, queue.describeRequest(true)).errorCode())
                .isEqualTo(ErrorCode.CLUSTER_AUTHORIZATION_FAILED);
        assertThat(queue.tryConfiguring(guarded.guest, "errors.deadletterqueue.topic.name=dlq.jobs")
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);

        guarded.remove("ALLOW READ TOPIC jobs");
        assertThat(worker.take(1)).isEmpty();
        assertThat(worker.tryAcknowledging(0, 0, ACCEPT)).isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    }

    private static void transact(ShareScenario queue, long producerId, String value) {
        var request = SimulatedClient.produceRequest(
                queue.jobs, SimulatedClient.ALL, TestBatches.transactional(producerId, 0, 0, "key=" + value));
        assertThat(SimulatedClient.only(queue.client.call(
                                2, request.toBuilder().transactionalId("writer").build(), 9))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    private static void end(ShareScenario queue, long producerId, boolean commits) {
        var topics = List.of(new WriteTxnMarkersRequest.Topic("jobs", List.of(0)));
        queue.client.call(
                2,
                new WriteTxnMarkersRequest(List.of(
                        new WriteTxnMarkersRequest.Marker(producerId, (short) 0, commits, topics, 0, (byte) 0))),
                1);
    }
}
