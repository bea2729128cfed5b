package io.rookery.queues;

import static io.rookery.queues.ShareScenario.STORE;
import static io.rookery.queues.ShareScenario.newCluster;
import static io.rookery.queues.ShareWorker.ACCEPT;
import static io.rookery.queues.ShareWorker.REJECT;
import static io.rookery.queues.ShareWorker.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.progress.ProgressOwner;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What becomes of a share group's records when brokers fail. */
class ShareFailoverTest {
    private final SimulatedCluster cluster = newCluster();

    @Test
    void aNewLeaderHandsOutExactlyTheUnfinishedRecordsWithinTwoSeconds() { // KAFKA-18494, KAFKA-19632
        ShareScenario queue = ShareScenario.on(cluster);
        queue.write("a", "b", "c", "d", "e", "f");
        ShareWorker worker = queue.worker();
        worker.await(5);
        worker.acknowledge(1, 3, ACCEPT, RELEASE, REJECT);
        long start = queue.now();

        queue.killLeader();

        ShareWorker next = queue.worker();
        assertThat(next.await(4)).containsExactlyInAnyOrder("a#1", "c#2", "e#1", "f#1");
        next.acknowledge(4, 5, ACCEPT);
        assertThat(queue.now() - start).isLessThan(2000);
        assertThat(next.take(1)).isEmpty();
    }

    @Test
    void aLongBackOffOutlastsUnloadingAndAFailover() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.configure("rookery.share.retry.backoff.ms=150000");
        queue.write("a");
        ShareWorker worker = queue.worker();
        worker.await(1);
        long released = queue.now();
        worker.acknowledge(0, 0, RELEASE);
        cluster.simulation.runFor(61_000);
        assertThat(queue.metric("partitions")).isZero();
        assertThat(queue.describe().backingOff()).isOne();

        queue.killLeader();

        assertThat(queue.worker().await(1)).containsExactly("a#2");
        assertThat(queue.now() - released).isBetween(150_000L, 150_050L);
    }

    @Test
    void anAcknowledgementWaitsForReplicationAndNoLockEndsMeanwhile() { // KAFKA-18084, KAFKA-19476
        ShareScenario queue = ShareScenario.on(cluster.with("group.share.min.record.lock.duration.ms", 1000));
        queue.configure("share.record.lock.duration.ms=1000");
        queue.write("a", "b");
        ShareWorker worker = queue.worker();
        worker.await(2);
        slowDownReplication(700);

        var accepted = worker.startAcknowledging(0, 0, ACCEPT);
        cluster.simulation.runFor(1050);
        assertThat(accepted).isNotDone();
        cluster.heal();

        assertThat(cluster.simulation.resultOf(accepted)).isEqualTo(ErrorCode.NONE);
        assertThat(queue.worker().await(1)).containsExactly("b#2");
    }

    @Test
    void aDeposedLeaderNeitherConfirmsNorHandsOutWhatItsSuccessorHasConfirmed() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.write("a", "b");
        ShareWorker stale = queue.worker();
        assertThat(stale.await(1)).containsExactly("a#1");

        cluster.network.cut(SimulatedCluster.host(2), SimulatedCluster.host(1));
        cluster.network.cut(SimulatedCluster.host(2), SimulatedCluster.host(3));
        queue.client.startProduce(2, queue.jobs, SimulatedClient.ALL, TestBatches.of("never committed"));
        cluster.runUntil(() -> queue.leader() == 3);
        cluster.awaitLeader(queue.jobs, 3);
        ShareWorker current = queue.worker();
        assertThat(current.await(2)).containsExactlyInAnyOrder("a#1", "b#1");
        current.acknowledge(0, 1, ACCEPT);

        assertThat(stale.take(1)).isEmpty();
        assertThat(stale.tryAcknowledging(0, 0, ACCEPT)).isNotEqualTo(ErrorCode.NONE);
    }

    @Test
    void aLeaderThatStaysThroughANewEpochKeepsItsLocks() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.write("a", "b");
        ShareWorker worker = queue.worker();
        worker.await(1);
        var target = new AlterPartitionReassignmentsRequest.Partition(0, List.of(2, 3));
        queue.client.call(
                queue.client.controller(),
                AlterPartitionReassignmentsRequest.builder()
                        .topics(List.of(new AlterPartitionReassignmentsRequest.Topic("jobs", List.of(target))))
                        .build());
        cluster.simulation.runFor(1000);
        assertThat(queue.describe().leaderEpoch()).isPositive();

        worker.acknowledge(0, 0, ACCEPT);
        queue.write("c");

        assertThat(worker.await(2)).containsExactly("b#1", "c#1");
    }

    @Test
    void theStoresFailoverLosesNoLock() {
        // The first call creates the store, which thus has no replica on the queue's leader.
        cluster.start(1, 2, 3);
        cluster.simulation.resultOf(
                cluster.progress(1).read(new ProgressOwner("test", "first").key(new Uuid(1, 1), 0)));
        cluster.start(4);
        var queue = new ShareScenario(cluster, cluster.newClient(), List.of(4));
        queue.describe();
        int store = cluster.leader(STORE);
        assertThat(store).isNotEqualTo(4);
        queue.write("a");
        ShareWorker worker = queue.worker();
        worker.await(1);

        cluster.kill(store);

        worker.acknowledge(0, 0, ACCEPT);
    }

    @Test
    void withoutTheStoreAnAcknowledgementTimesOutAndTheQueueSaysWhy() {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.write("a", "b");
        ShareWorker worker = queue.worker();
        worker.await(1);
        cluster.kill(1);
        cluster.kill(3);

        assertThat(worker.tryAcknowledging(0, 0, ACCEPT)).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
        assertThat(worker.take(1)).isEmpty();
        assertThat(queue.describe().problem()).contains(STORE.topic());

        cluster.start(1, 3);
        assertThat(worker.await(1)).containsExactly("b#1");
    }

    @Test
    void recordsThatTakeThePlaceOfLostOnesAreHandedOut() {
        cluster.start(1, 2, 3, 4, 5);
        var queue = new ShareScenario(
                cluster,
                cluster.newClient(),
                List.of(2, 3),
                "unclean.leader.election.enable=true",
                "min.insync.replicas=1");
        queue.write("kept");
        cluster.stop(3);
        queue.write("lost", "lost");
        ShareWorker worker = queue.worker();
        worker.await(3);
        worker.acknowledge(0, 2, ACCEPT);
        cluster.kill(2);
        cluster.start(3);
        cluster.awaitLeader(queue.jobs, 3);

        assertThat(cluster.newClient().produce(3, queue.jobs, SimulatedClient.ALL, TestBatches.of("x", "y", "z")))
                .isEqualTo("NONE@1");

        assertThat(queue.worker().await(3)).containsExactly("x#1", "y#1", "z#1");
    }

    @Test
    void aFetchThatAnAcknowledgementWakesCanBeFollowedByAnyRequestFromItsCallback() { // KAFKA-20505
        ShareScenario queue = ShareScenario.on(cluster);
        queue.configure("share.delivery.count.limit=10");
        queue.write("a");
        List<String> seen = new ArrayList<>();
        for (ShareWorker worker : List.of(queue.worker(), queue.worker(), queue.worker())) {
            releaseForEver(worker, seen);
        }

        cluster.runUntil(() -> seen.size() == 10);

        assertThat(seen)
                .isEqualTo(IntStream.rangeClosed(1, 10)
                        .mapToObj(count -> "a#" + count)
                        .toList());
    }

    private static void releaseForEver(ShareWorker worker, List<String> seen) {
        worker.start(worker.request(1, 60_000)).thenAccept(fetched -> {
            if (seen.addAll(fetched.records())) {
                worker.startAcknowledging(0, 0, RELEASE);
            }
            releaseForEver(worker, seen);
        });
    }

    private void slowDownReplication(int millis) {
        for (int from = 1; from <= 3; from++) {
            for (int to = 1; to <= 3; to++) {
                cluster.network.slowOneWay(SimulatedCluster.host(from), SimulatedCluster.host(to), millis);
            }
        }
    }
}
