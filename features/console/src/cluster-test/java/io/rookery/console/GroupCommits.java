package io.rookery.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;

/** Gives a group an offset, in a cluster whose offsets topic has one partition. */
final class GroupCommits {
    static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);

    private GroupCommits() {}

    static void commit(SimulatedCluster cluster, SimulatedClient client, String group, TopicPartition id, long offset) {
        client.call(1, FindCoordinatorRequest.builder().key(group).build(), 0);
        cluster.simulation.runFor(1000);
        var partition = OffsetCommitRequest.Partition.builder()
                .partitionIndex(id.partition())
                .committedOffset(offset);
        var request = OffsetCommitRequest.builder()
                .groupId(group)
                .topics(List.of(new OffsetCommitRequest.Topic(id.topic(), Uuid.ZERO, List.of(partition.build()))));
        assertThat(client.call(cluster.leader(OFFSETS), request.build(), 8).toString())
                .contains("errorCode=NONE");
    }
}
