package io.rookery.queues;

import static io.rookery.queues.ShareWorker.ACCEPT;
import static io.rookery.queues.ShareWorker.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.RemoteOnly;
import org.junit.jupiter.api.Test;

/** Queues whose records are only in remote storage. */
class TieredQueueTest {
    private final SimulatedCluster cluster = ShareScenario.newCluster();
    private final RemoteOnly remote = new RemoteOnly(cluster);
    private final ShareScenario queue =
            ShareScenario.on(cluster, RemoteOnly.settings("rookery.record.ttl.enable=true"));

    @Test
    void anOutageOfTheStoreCostsNoRecordAndNoDelivery() {
        queue.write("a", "gone rookery-ttl-ms=1");
        remote.awaitOffload(queue.jobs);
        queue.write("b");
        remote.awaitOffload(queue.jobs);
        remote.fail();
        ShareWorker worker = queue.worker();

        for (int attempt = 0; attempt < 5; attempt++) {
            assertThat(worker.take(10)).isEmpty();
        }
        remote.bucket.heal();

        assertThat(worker.await(2)).containsExactly("a#1", "b#1");
    }

    @Test
    void aWipedReplicaTakesOverWithWhatWasAcknowledged() {
        queue.write("a", "b", "c");
        remote.awaitOffload(queue.jobs);
        ShareWorker worker = queue.worker();
        assertThat(worker.await(3)).hasSize(3);
        worker.acknowledge(0, 2, RELEASE, ACCEPT, RELEASE);

        remote.wipe(3, queue.jobs);
        queue.killLeader();

        assertThat(queue.leader()).isEqualTo(3);
        assertThat(queue.worker().await(2)).containsExactly("a#2", "c#2");
    }

    @Test
    void aGroupStartsAtATimeAmongTheRemoteRecords() {
        queue.configure("share.auto.offset.reset=by_duration:PT1H");
        queue.write(TestBatches.at(cluster.simulation.wallMillis() - 7_200_000, "old"));
        queue.write(TestBatches.at(cluster.simulation.wallMillis() - 60_000, "recent"));
        remote.awaitOffload(queue.jobs);

        assertThat(queue.worker().await(1)).containsExactly("recent#1");
    }

    @Test
    void aSlowStoreStillFeedsWorkersThatWaitBriefly() {
        queue.write("a");
        remote.awaitOffload(queue.jobs);
        remote.bucket.delayBy(request -> 400);

        assertThat(queue.worker().await(1)).containsExactly("a#1");
    }
}
