package io.rookery.queues;

import static io.rookery.queues.ShareScenario.newCluster;
import static io.rookery.queues.ShareScenario.numbered;
import static io.rookery.queues.ShareWorker.ACCEPT;
import static io.rookery.queues.ShareWorker.GROUP;
import static io.rookery.queues.ShareWorker.REJECT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.AlterShareGroupOffsetsResponse;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DeleteShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A share group's offsets on whole brokers: their start, their reset and deletion, and the marks of redrives. */
class ShareOffsetsTest {
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);
    private static final Uuid DEAD_LETTERS = new Uuid(1, 2);
    private static final DeleteShareGroupOffsetsRequest DELETE =
            new DeleteShareGroupOffsetsRequest(GROUP, List.of(new DeleteShareGroupOffsetsRequest.Topic("jobs")));

    private SimulatedCluster cluster = newCluster().with("offsets.topic.num.partitions", 1);
    private ShareScenario queue;

    @Test
    void theStartIsFixedBeforeAMemberGetsThePartitionAndALaterPartitionStartsAtItsBeginning() {
        prepare();
        queue.configure("share.auto.offset.reset=latest");
        queue.write("old");
        join(1);
        queue.write("new");
        queue.client.call(
                queue.client.controller(),
                new CreatePartitionsRequest(List.of(new CreatePartitionsRequest.Topic("jobs", 2, null)), 1000, false));
        cluster.simulation.runFor(2000);
        var added = new TopicPartition("jobs", 1);
        queue.client.produce(cluster.leader(added), added, SimulatedClient.ALL, "first");
        join(2);

        assertThat(offsets()).containsExactly("jobs-0 from 1 lag 1", "jobs-1 from 0 lag 1");
    }

    @Test
    void lagLeavesOutWhatIsFinishedAndIsUnknownWithoutALeader() {
        cluster.start(1, 2, 3);
        queue = new ShareScenario(cluster, cluster.newClient(), List.of(2), "min.insync.replicas=1");
        findCoordinator();
        queue.write(numbered(5));
        join(1);
        ShareWorker worker = queue.worker();
        worker.await(5);
        worker.acknowledge(0, 0, ACCEPT);
        worker.acknowledge(2, 3, ACCEPT);
        assertThat(offsets()).containsExactly("jobs-0 from 1 lag 2");

        cluster.kill(2);
        cluster.simulation.runFor(3000);

        assertThat(offsets()).containsExactly("jobs-0 from 1 lag -1");
    }

    @Test
    void aResetNeedsAnEmptyGroupAndTakesEffectOnALeaderThatHasTheOldState() {
        prepare();
        queue.write(numbered(3));
        join(1);
        ShareWorker worker = queue.worker();
        worker.await(3);
        worker.acknowledge(0, 2, ACCEPT);
        assertThat(alter(queue.client, 0, 1).errorCode()).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        assertThat(queue.client.call(coordinator(), DELETE).errorCode()).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        leave();

        assertThat(outcome(alter(queue.client, 0, -1))).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(outcome(alter(queue.client, 7, 1))).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(outcome(alter(queue.client, 0, 1))).isEqualTo(ErrorCode.NONE);

        assertThat(queue.worker().await(2)).containsExactly("job1#1", "job2#1");
    }

    @Test
    void aResetBeyondTheEndSkipsNoLaterRecord() {
        prepare();
        queue.write("old");
        alter(queue.client, 0, 100);
        cluster.simulation.runFor(100_000);

        queue.write("new");

        assertThat(queue.worker().await(1)).containsExactly("new#1");
    }

    @Test
    void theStateGoesWithItsOffsetsAndWithItsGroup() {
        prepare();
        queue.write(numbered(3));
        assertThat(offsets()).isEmpty();
        assertThat(cluster.state(ShareScenario.STORE)).isEmpty();
        assertThat(queue.client.call(coordinator(), DELETE).errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        alter(queue.client, 0, 2);

        assertThat(queue.client.call(coordinator(), DELETE).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(offsets()).isEmpty();
        join(1);
        assertThat(offsets()).containsExactly("jobs-0 from 0 lag 3");

        leave();
        assertThat(queue.client
                        .call(coordinator(), new DeleteGroupsRequest(List.of(GROUP)))
                        .results()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
        assertThat(queue.describe().startOffset()).isEqualTo(-1);
    }

    @Test
    void aRedriveThatIsRepeatedChangesNothingAfterAFailoverOrAReset() {
        prepare();
        join(1);
        leave();
        queue.write("a", "b");
        ShareWorker worker = queue.worker();
        worker.await(2);
        worker.acknowledge(0, 1, REJECT);
        assertThat(redrive(-1, 0, false, 0L).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(worker.await(1)).containsExactly("a#1");
        worker.acknowledge(0, 0, ACCEPT);

        queue.killLeader();
        cluster.simulation.runFor(2000);
        assertThat(redrive(-1, 0, false, 0L).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(queue.describe().lag()).isZero();
        assertThat(outcome(alter(queue.client, 0, 2))).isEqualTo(ErrorCode.NONE);
        assertThat(redrive(-1, 1, false, 0L, 1L).errorCode()).isEqualTo(ErrorCode.INVALID_RECORD_STATE);
        assertThat(queue.describe().lag()).isZero();

        assertThat(redrive(0, 1, false, 1L).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(queue.worker().await(1)).containsExactly("b#1");
    }

    @Test
    void aMarkPassesNeitherAMissingRecordUnaskedNorOneWhoseDeadLetterIsOwed() {
        prepare();
        join(1);
        leave();
        queue.write("a", "b", "c");
        ShareWorker worker = queue.worker();
        worker.await(3);
        worker.acknowledge(0, 1, REJECT);
        queue.configure("errors.deadletterqueue.topic.name=dlq.absent");
        worker.acknowledge(2, 2, REJECT);
        queue.trim(1);

        assertThat(redrive(-1, 2, true, 2L).errorCode()).isEqualTo(ErrorCode.OFFSET_NOT_AVAILABLE);
        assertThat(redrive(-1, 1, false, 0L, 1L).missingOffsets()).containsExactly(0L);
        assertThat(queue.describe())
                .matches(partition ->
                        partition.waiting() == 0 && partition.redriveMarks().isEmpty());

        assertThat(redrive(-1, 1, true, 0L, 1L).missingOffsets()).containsExactly(0L);
        assertThat(worker.await(1)).containsExactly("b#1");
    }

    @Test
    void eachRequestNeedsRightsOnTheGroupAndOnTheTopic() {
        var guarded = new GuardedCluster().start(1);
        cluster = guarded.cluster;
        queue = new ShareScenario(cluster, guarded.operator, List.of(1));
        findCoordinator();
        alter(queue.client, 0, 0);
        var named = List.of(new DescribeShareGroupOffsetsRequest.Topic("jobs", List.of(0)));
        assertThat(describe(guarded.guest, null).errorCode()).isEqualTo(ErrorCode.GROUP_AUTHORIZATION_FAILED);
        assertThat(alter(guarded.guest, 0, 0).errorCode()).isEqualTo(ErrorCode.GROUP_AUTHORIZATION_FAILED);

        guarded.add("ALLOW READ GROUP workers");
        assertThat(describe(guarded.guest, null).topics()).isEmpty();
        assertThat(describe(guarded.guest, named)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(outcome(alter(guarded.guest, 0, 0))).isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(guarded.guest.call(1, DELETE).errorCode()).isEqualTo(ErrorCode.GROUP_AUTHORIZATION_FAILED);
        guarded.add("ALLOW DELETE GROUP workers");
        assertThat(guarded.guest.call(1, DELETE).responses().get(0).errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);

        guarded.add("ALLOW READ TOPIC jobs");
        assertThat(describe(guarded.guest, named)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .startOffset())
                .isZero();
        assertThat(outcome(alter(guarded.guest, 0, 0))).isEqualTo(ErrorCode.NONE);
        assertThat(guarded.guest.call(1, DELETE).responses().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aResetKeepsTheDeadLettersThatAreOwedBelowIt() {
        prepare();
        join(1);
        leave();
        queue.configure("errors.deadletterqueue.topic.name=dlq.jobs");
        queue.write(numbered(3));
        ShareWorker worker = queue.worker();
        worker.await(3);
        worker.acknowledge(0, 2, REJECT);

        assertThat(outcome(alter(queue.client, 0, 2))).isEqualTo(ErrorCode.NONE);

        assertThat(queue.describe().deadLettersWaiting()).isEqualTo(2);
        queue.client.create("dlq.jobs", List.of(1, 2, 3), "errors.deadletterqueue.group.enable=true");
        cluster.simulation.runFor(6000);
        assertThat(queue.metric("dead_letters_total")).isEqualTo(2);
        assertThat(queue.worker().await(1)).containsExactly("job2#1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void owedDeadLettersResumeAfterAFailoverThoughNobodyAsks(boolean losesCoordinator) {
        cluster.start(1, 2, 3);
        SimulatedClient client = cluster.newClient();
        client.call(1, FindCoordinatorRequest.builder().key(GROUP).build(), 0);
        cluster.simulation.runFor(1000);
        int first = losesCoordinator ? coordinator() : coordinator() % 3 + 1;
        queue = new ShareScenario(cluster, client, List.of(first, first % 3 + 1, (first + 1) % 3 + 1));
        owe();
        cluster.simulation.runFor(10_000);

        queue.killLeader();
        cluster.simulation.runFor(10_000);

        // The coordinator's scrape would ask for the lag, so the count of attempts shows that they began before it.
        assertThat(queue.metric("dead_letter_failures_total")).isGreaterThan(4);
        assertThat(queue.groupMetric("dead_letters_waiting")).isEqualTo(1);
    }

    @Test
    void aParkedRecordOutlastsAResetAndATrim() {
        prepare();
        owe();
        cluster.simulation.runFor(1000);
        double parked = queue.metric("parked_bytes");

        queue.trim(1);
        alter(queue.client, 0, 1);
        cluster.simulation.runFor(1000);

        assertThat(queue.metric("parked_bytes")).isPositive().isEqualTo(parked);
    }

    @Test
    void aSessionThatOutlivesItsGroupCreatesNoState() {
        prepare();
        queue.write("a");
        join(1);
        ShareWorker worker = queue.worker();
        worker.await(1);
        worker.acknowledge(0, 0, ACCEPT);
        leave();
        var waiting = worker.start(worker.request(1, 5000));

        queue.client.call(coordinator(), new DeleteGroupsRequest(List.of(GROUP)));

        assertThat(cluster.simulation.resultOf(waiting).records()).isEmpty();
        assertThat(worker.fetch(worker.request(1, 5000)).records()).isEmpty();
        assertThat(queue.worker().take(1)).isEmpty();
        assertThat(queue.describe().startOffset()).isEqualTo(-1);
        join(1);
        assertThat(worker.await(1)).containsExactly("a#1");
    }

    /** Leaves an empty group that owes one dead letter. */
    private void owe() {
        queue.configure("errors.deadletterqueue.topic.name=dlq.jobs");
        queue.write("a");
        join(1);
        ShareWorker worker = queue.worker();
        worker.await(1);
        worker.acknowledge(0, 0, ShareWorker.REJECT);
        leave();
    }

    private void prepare() {
        queue = ShareScenario.on(cluster);
        findCoordinator();
    }

    private void findCoordinator() {
        queue.client.call(1, FindCoordinatorRequest.builder().key(GROUP).build(), 0);
        cluster.simulation.runFor(1000);
    }

    private int coordinator() {
        return cluster.leader(OFFSETS);
    }

    private void join(int partitions) {
        cluster.simulation.runFor(1000);
        for (int attempt = 0; attempt < 20; attempt++) {
            ShareGroupHeartbeatResponse response = queue.client.call(
                    coordinator(), new ShareGroupHeartbeatRequest(GROUP, "a", 0, null, List.of("jobs")));
            if (response.assignment().topicPartitions().stream()
                    .anyMatch(topic -> topic.partitions().size() == partitions)) {
                return;
            }
            cluster.simulation.runFor(200);
        }
        throw new AssertionError("The member did not get its partitions");
    }

    private void leave() {
        queue.client.call(coordinator(), new ShareGroupHeartbeatRequest(GROUP, "a", -1, null, null));
    }

    private List<String> offsets() {
        DescribeShareGroupOffsetsResponse.Group group = describe(queue.client, null);
        assertThat(group.errorCode()).isEqualTo(ErrorCode.NONE);
        return group.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> "%s-%d from %d lag %d"
                                .formatted(
                                        topic.topicName(),
                                        partition.partitionIndex(),
                                        partition.startOffset(),
                                        partition.lag())))
                .toList();
    }

    private DescribeShareGroupOffsetsResponse.Group describe(
            SimulatedClient client, List<DescribeShareGroupOffsetsRequest.Topic> topics) {
        return client.call(
                        coordinator(),
                        new DescribeShareGroupOffsetsRequest(
                                List.of(new DescribeShareGroupOffsetsRequest.Group(GROUP, topics))))
                .groups()
                .get(0);
    }

    private AlterShareGroupOffsetsResponse alter(SimulatedClient client, int partition, long offset) {
        var topic = new AlterShareGroupOffsetsRequest.Topic(
                "jobs", List.of(new AlterShareGroupOffsetsRequest.Partition(partition, offset)));
        return client.call(coordinator(), new AlterShareGroupOffsetsRequest(GROUP, List.of(topic)));
    }

    private static ErrorCode outcome(AlterShareGroupOffsetsResponse response) {
        return response.responses().get(0).partitions().get(0).errorCode();
    }

    private RedriveShareRecordsResponse redrive(long previousMark, long mark, boolean skipsMissing, Long... offsets) {
        return queue.client.call(
                queue.leader(),
                new RedriveShareRecordsRequest(
                        GROUP,
                        queue.topicId,
                        0,
                        List.of(offsets),
                        List.of(),
                        new RedriveShareRecordsRequest.Mark(DEAD_LETTERS, 0, previousMark, 0, mark, skipsMissing)));
    }
}
