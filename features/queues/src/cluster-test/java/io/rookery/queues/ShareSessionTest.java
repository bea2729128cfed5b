package io.rookery.queues;

import static io.rookery.queues.ShareScenario.STORE;
import static io.rookery.queues.ShareScenario.newCluster;
import static io.rookery.queues.ShareWorker.ACCEPT;
import static io.rookery.queues.ShareWorker.RELEASE;
import static io.rookery.queues.ShareWorker.RENEW;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Share sessions, and when a fetch is answered. */
class ShareSessionTest {
    private final SimulatedCluster cluster = newCluster().with("group.share.max.share.sessions", 3);
    private final ShareScenario queue = ShareScenario.on(cluster);

    @Test
    void aSessionCountsItsEpochsAndThereAreOnlySoMany() {
        ShareWorker worker = queue.worker();
        assertThat(worker.tryAcknowledging(0, 0, ACCEPT)).isEqualTo(ErrorCode.INVALID_SHARE_SESSION_EPOCH);
        assertThat(worker.tryAcknowledging(0, 0, ACCEPT)).isEqualTo(ErrorCode.SHARE_SESSION_NOT_FOUND);
        worker.epoch = 0;
        assertThat(worker.fetch(worker.request(1, 0, accept(0))).response().errorCode())
                .isEqualTo(ErrorCode.INVALID_REQUEST);
        worker.epoch = 0;
        worker.take(1);
        worker.epoch = 7;
        assertThat(worker.fetch(worker.request(1, 0)).response().errorCode())
                .isEqualTo(ErrorCode.INVALID_SHARE_SESSION_EPOCH);

        queue.worker().take(1);
        queue.worker().take(1);
        ShareWorker fourth = queue.worker();
        assertThat(fourth.fetch(fourth.request(1, 100)).response().errorCode())
                .isEqualTo(ErrorCode.SHARE_SESSION_LIMIT_REACHED);

        worker.fetch(worker.request(0, 0).shareSessionEpoch(-1));
        assertThat(queue.worker().take(1)).isEmpty();
    }

    @Test
    void aClosedSessionAndALostConnectionFreeTheirRecordsAtOnce() {
        queue.write("a", "b", "c");
        ShareWorker closing = queue.worker();
        ShareWorker dying = queue.worker();
        closing.await(2);
        dying.await(1);

        assertThat(closing.fetch(closing.request(0, 0, accept(0)).shareSessionEpoch(-1))
                        .partition()
                        .acknowledgeErrorCode())
                .isEqualTo(ErrorCode.NONE);
        dying.start(dying.request(0, 10_000));
        dying.client.close();
        cluster.simulation.runFor(10);

        assertThat(queue.worker().take(5)).containsExactly("b#2", "c#2");
    }

    @Test
    void aMemberThatOpensAnotherSessionKeepsItsRecords() {
        queue.write("a");
        ShareWorker worker = queue.worker();
        worker.await(1);
        var again = new ShareWorker(cluster, cluster.newClient(), 2, queue.topicId, "member0");
        assertThat(again.take(1)).isEmpty();
        worker.client.close();
        cluster.simulation.runFor(10);

        again.acknowledge(0, 0, ACCEPT);
    }

    @Test
    void aWaitingFetchGetsANewRecordAndAReleasedOneAtOnce() {
        ShareWorker first = queue.worker();
        ShareWorker second = queue.worker();
        var one = first.start(first.request(1, 20_000));
        cluster.simulation.runFor(3000);
        var other = second.start(second.request(1, 20_000));
        cluster.simulation.runFor(100);
        long start = queue.now();

        queue.write("a");
        assertThat(cluster.simulation.resultOf(one).records()).containsExactly("a#1");
        first.acknowledge(0, 0, RELEASE);

        assertThat(cluster.simulation.resultOf(other).records()).containsExactly("a#2");
        assertThat(queue.now() - start).isLessThan(20);
    }

    @Test
    void noWaitHoldsUpAnAcknowledgement() {
        queue.write("a", "b", "c");
        ShareWorker worker = queue.worker();
        worker.await(3);
        cluster.simulation.runFor(40);
        long start = queue.now();

        assertThat(worker.fetch(worker.request(1, 20_000)).records()).isEmpty();
        assertThat(queue.now() - start).as("as long as it has held them").isBetween(40L, 60L);

        cluster.simulation.runFor(10_000);
        start = queue.now();
        assertThat(worker.fetch(worker.request(1, 20_000, accept(0)))
                        .partition()
                        .acknowledgeErrorCode())
                .isEqualTo(ErrorCode.NONE);
        var waiting = worker.start(worker.request(1, 20_000));
        worker.acknowledge(1, 1, ACCEPT);
        assertThat(waiting).isCompleted();

        waiting = worker.start(worker.request(1, 20_000));
        cluster.simulation.runFor(1);
        var elsewhere = new ShareWorker(cluster, cluster.newClient(), 2, queue.topicId, "member0");
        elsewhere.epoch = worker.epoch;
        elsewhere.acknowledge(2, 2, ACCEPT);
        cluster.simulation.resultOf(waiting);
        assertThat(queue.now() - start).isLessThan(20);
    }

    @Test
    void aFetchWaitsForItsMinimumOfBytes() {
        ShareWorker worker = queue.worker();
        queue.write("a");
        var waiting = worker.start(worker.request(10, 20_000).minBytes(500));
        cluster.simulation.runFor(3000);
        assertThat(waiting).isNotDone();

        queue.write("b".repeat(500));
        cluster.simulation.runFor(20);

        assertThat(waiting.getNow(null).records()).hasSize(2);
    }

    @Test
    void aFetchThatWillNotWaitStillGetsRecords() {
        ShareWorker worker = queue.worker();
        worker.take(1);
        queue.write("a");
        cluster.simulation.runFor(5000);

        assertThat(worker.fetch(worker.request(1, 0)).records()).containsExactly("a#1");
    }

    @Test
    void theWrongBrokerNamesTheLeaderAndDoesNotLetAClientSpin() {
        ShareWorker worker = queue.worker(cluster.newClient(), 3);
        long start = queue.now();

        ShareWorker.Fetched refused = worker.fetch(worker.request(1, 500));
        assertThat(refused.partition().errorCode()).isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        assertThat(refused.partition().currentLeader().leaderId()).isEqualTo(2);
        assertThat(refused.response().nodeEndpoints()).singleElement().matches(node -> node.nodeId() == 2);
        assertThat(queue.now() - start).isLessThan(20);

        assertThat(worker.fetch(worker.request(1, 500)).partition().errorCode())
                .isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        assertThat(queue.now() - start).isBetween(100L, 150L);
    }

    @Test
    void partitionsTakeTurnsAndAForgottenOneIsLeftAlone() {
        TopicPartition other = queue.client.create("other", List.of(2, 3, 1));
        cluster.awaitLeader(other, 2);
        queue.write("a", "b", "c");
        queue.client.produce(2, other, SimulatedClient.ALL, TestBatches.of("x", "y", "z"));
        Uuid otherId = queue.client.metadata(2).topics().stream()
                .filter(topic -> "other".equals(topic.name()))
                .findFirst()
                .orElseThrow()
                .topicId();
        ShareWorker worker = queue.worker();
        assertThat(worker.await(1)).containsExactly("a#1");
        List<String> taken = new ArrayList<>(worker.fetch(worker.request(1, 0).topics(List.of(topic(otherId, 1))))
                .records());
        cluster.simulation.runFor(1000);
        worker.acknowledge(0, 1, ACCEPT);
        taken.addAll(worker.take(1));
        taken.addAll(worker.take(1));
        assertThat(taken).containsExactly("b#1", "x#1", "c#1");

        var forgetting = worker.request(5, 0)
                .forgottenTopicsData(List.of(new ShareFetchRequest.ForgottenTopic(otherId, List.of(0))));

        assertThat(worker.fetch(forgetting).records()).isEmpty();
    }

    @Test
    void aSessionCannotGrowWithoutEnd() {
        ShareWorker worker = queue.worker();

        assertThat(worker.fetch(worker.request(1, 0).topics(List.of(topic(new Uuid(7, 7), 1))))
                        .partition()
                        .errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        assertThat(worker.fetch(worker.request(1, 0).topics(List.of(topic(new Uuid(7, 7), 2000))))
                        .response()
                        .errorCode())
                .isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(queue.metric("sessions")).isZero();
    }

    @Test
    void renewalMustBeAnnouncedAndAllowed() {
        queue.write("a");
        ShareWorker worker = queue.worker();
        worker.await(1);
        var renew = new ShareFetchRequest.Acknowledgement(0, 0, List.of(RENEW));
        assertThat(worker.fetch(worker.request(0, 0, renew)).partition().acknowledgeErrorCode())
                .isEqualTo(ErrorCode.INVALID_REQUEST);
        for (int round = 0; round < 3; round++) {
            cluster.simulation.runFor(20_000);
            assertThat(worker.fetch(worker.request(0, 0, renew).isRenewAck(true).maxBytes(0))
                            .partition()
                            .acknowledgeErrorCode())
                    .isEqualTo(ErrorCode.NONE);
        }

        queue.configure("share.renew.acknowledge.enable=false");

        assertThat(worker.tryAcknowledging(0, 0, RENEW)).isEqualTo(ErrorCode.INVALID_RECORD_STATE);
        assertThat(worker.fetch(worker.request(1, 0, renew).isRenewAck(true))
                        .response()
                        .errorCode())
                .isEqualTo(ErrorCode.INVALID_REQUEST);
    }

    @Test
    void anIdleQueueWritesNothingAndAnAbandonedOneLeavesMemory() {
        assertThat(queue.client.metadata(1).topics())
                .noneMatch(topic -> STORE.topic().equals(topic.name()));
        queue.write("a");
        ShareWorker worker = queue.worker();
        worker.await(1);
        worker.acknowledge(0, 0, ACCEPT);
        long stored = queue.client.listOffset(cluster.leader(STORE), STORE, -1).offset();
        for (int poll = 0; poll < 20; poll++) {
            worker.fetch(worker.request(1, 500));
        }
        worker.client.close();

        cluster.simulation.runFor(61_000);

        assertThat(queue.client.listOffset(cluster.leader(STORE), STORE, -1).offset())
                .isEqualTo(stored);
        assertThat(queue.metric("partitions")).isZero();
        assertThat(queue.describe().startOffset()).isOne();
        assertThat(queue.metric("partitions")).isZero();
    }

    @Test
    void aFetchQuotaCountsSharedRecords() {
        var quota = new AlterClientQuotasRequest.Entry(
                List.of(new AlterClientQuotasRequest.Part("user", null)),
                List.of(new AlterClientQuotasRequest.Change("consumer_byte_rate", 1500, false)));
        queue.client.call(1, new AlterClientQuotasRequest(List.of(quota), false));
        IntStream.range(0, 3).forEach(index -> queue.write("x".repeat(10_000)));
        ShareWorker worker = queue.worker();

        assertThat(worker.fetch(worker.request(5, 5000)).records()).hasSize(1);
        assertThat(worker.fetch(worker.request(5, 5000)).response().throttleTimeMs())
                .isGreaterThan(1000);
    }

    private static ShareFetchRequest.Acknowledgement accept(long offset) {
        return new ShareFetchRequest.Acknowledgement(offset, offset, List.of(ACCEPT));
    }

    private static ShareFetchRequest.Topic topic(Uuid id, int partitions) {
        return new ShareFetchRequest.Topic(
                id,
                IntStream.range(0, partitions)
                        .mapToObj(index -> new ShareFetchRequest.Partition(index, List.of()))
                        .toList());
    }
}
