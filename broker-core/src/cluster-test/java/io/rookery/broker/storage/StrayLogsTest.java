package io.rookery.broker.storage;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an operator sees of logs that are set aside, and may do with them. */
class StrayLogsTest {
    private static final Uuid NEW_ID = new Uuid(5, 5);
    private static final DescribeLogDirsRequest LIST = new DescribeLogDirsRequest(List.of(), true);

    private final GuardedCluster guarded = new GuardedCluster();
    private final SimulatedCluster cluster = guarded.cluster;
    private final SimulatedClient operator = guarded.operator;

    @Test
    void theyShowInTheMetricsAndOnThePage() throws IOException {
        setAsideCopiesOfTwoLengths();
        var http = new HttpReader(cluster, 1);

        assertThat(http.metrics())
                .containsEntry("rookery_stray_logs", 1.0)
                .containsEntry("rookery_stray_log_bytes", (double) stray(1).size());
        assertThat(http.report().get("strays").toString())
                .isEqualTo(
                        "[{\"broker\":1,\"topic\":\"orders\",\"logs\":1},{\"broker\":2,\"topic\":\"orders\",\"logs\":1}]");
    }

    @Test
    void longestCopyLeadsARestoredTopicWhateverTheAssignmentPrefers() {
        setAsideCopiesOfTwoLengths();
        var recovered = new TopicPartition("recovered", 0);
        var restore = AlterReplicaLogDirsRequest.StrayLog.builder()
                .restoreTopic("recovered")
                .restoreTopicId(NEW_ID);
        for (int broker : List.of(1, 2)) {
            assertThat(alter(operator, broker, restore.path(stray(broker).path())))
                    .isEqualTo(ErrorCode.NONE);
        }

        assertThat(new ControllerClient(operator, 1)
                        .create(ControllerClient.topic("recovered", "0=2,1").restoredId(NEW_ID)))
                .isEqualTo("NONE");

        cluster.awaitLeader(recovered, 1);
        cluster.awaitIsr(recovered, 1, 2);
        assertThat(cluster.logOn(2, recovered)).containsExactly("a", "b");
        assertThat(operator.produce(1, recovered, ALL, "c")).isEqualTo("NONE@2");
        assertThat(new ControllerClient(operator, 1)
                        .create(ControllerClient.topic("again", "0=1").restoredId(NEW_ID)))
                .isEqualTo("INVALID_REQUEST");
    }

    @Test
    void listingNeedsDescribeAndChangingNeedsAlterOnTheCluster() {
        setAsideCopiesOfTwoLengths();
        var delete = AlterReplicaLogDirsRequest.StrayLog.builder()
                .path(stray(1).path())
                .delete(true);
        assertThat(guarded.guest.call(1, LIST).strayLogs()).isNull();

        guarded.add("ALLOW DESCRIBE CLUSTER kafka-cluster", "ALLOW ALL TOPIC orders");

        assertThat(guarded.guest.call(1, LIST).strayLogs()).hasSize(1);
        assertThat(alter(guarded.guest, 1, delete)).isEqualTo(ErrorCode.CLUSTER_AUTHORIZATION_FAILED);
        assertThat(new ControllerClient(guarded.guest, 1)
                        .create(ControllerClient.topic("orders", "0=1").restoredId(stray(1).topicId())))
                .isEqualTo("TOPIC_AUTHORIZATION_FAILED");
        guarded.add("ALLOW ALTER CLUSTER kafka-cluster");
        assertThat(alter(guarded.guest, 1, delete)).isEqualTo(ErrorCode.NONE);
        assertThat(operator.call(1, LIST).strayLogs()).isEmpty();
    }

    @Test
    void pathOfALogThatIsServedIsRefused() {
        guarded.start(1);
        TopicPartition orders = operator.create("orders", List.of(1));
        operator.produce(1, orders, ALL, "a");

        assertThat(alter(
                        operator,
                        1,
                        AlterReplicaLogDirsRequest.StrayLog.builder()
                                .path("/data/orders-0")
                                .delete(true)))
                .isEqualTo(ErrorCode.LOG_DIR_NOT_FOUND);

        assertThat(cluster.logOn(1, orders)).containsExactly("a");
    }

    @Test
    void nameThatDiffersOnlyInCaseIsRefusedWhereTheFileSystemIgnoresCase() throws IOException {
        // Such a file system shows the lock file under this name too.
        cluster.disk(1).createDirectories(Path.of("/data"));
        cluster.disk(1).create(Path.of("/data/.LOCK")).close();
        guarded.start(1);
        operator.create("orders", List.of(1));

        var created = new ControllerClient(operator, 1)
                .created(ControllerClient.topic("Orders", 1, 1))
                .get(0);
        var asked = operator.call(
                1,
                MetadataRequest.builder()
                        .topics(List.of(
                                MetadataRequest.Topic.builder().name("ORDERS").build()))
                        .allowAutoTopicCreation(true)
                        .build());

        assertThat(created.errorMessage()).contains("'orders'", "ignores case");
        assertThat(asked.topics().get(0).errorCode()).isEqualTo(ErrorCode.INVALID_TOPIC_EXCEPTION);
    }

    @Test
    void namesMayDifferOnlyInCaseElsewhere() {
        guarded.start(1);

        assertThat(new ControllerClient(operator, 1)
                        .create(ControllerClient.topic("orders", 1, 1), ControllerClient.topic("Orders", 1, 1)))
                .isEqualTo("NONE NONE");
    }

    /** Broker 1 has "a" and "b", and broker 2 only "a". */
    private void setAsideCopiesOfTwoLengths() {
        guarded.start(1, 2);
        TopicPartition orders = operator.create("orders", List.of(1, 2));
        operator.produce(1, orders, ALL, "a");
        cluster.stop(2);
        operator.produce(1, orders, ALL, "b");
        cluster.zooKeeper.delete("/brokers/topics/orders");
        cluster.start(2).simulation.runFor(1000);
    }

    private DescribeLogDirsResponse.StrayLog stray(int broker) {
        return operator.call(broker, LIST).strayLogs().get(0);
    }

    private static ErrorCode alter(
            SimulatedClient client, int broker, AlterReplicaLogDirsRequest.StrayLog.Builder change) {
        return client.call(broker, new AlterReplicaLogDirsRequest(List.of(), List.of(change.build())))
                .strayLogs()
                .get(0)
                .errorCode();
    }
}
