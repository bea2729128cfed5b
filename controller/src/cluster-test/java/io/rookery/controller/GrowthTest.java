package io.rookery.controller;

import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.position;
import static io.rookery.simulator.SimulatedClient.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.runtime.MemoryDisk.Operation;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Work that must not be done again for each of many partitions. */
class GrowthTest {
    private static final int LEADER_ONLY = 1;

    private final SimulatedCluster cluster = new SimulatedCluster(5).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void aFullResponseSearchesFewOfThePartitionsThatItLeavesOut() {
        List<TopicPartition> partitions = createAndWrite(120, List.of(1));
        cluster.stop(1);
        cluster.start(1).awaitLeader(partitions.get(0), 1);
        long before = cluster.disk(1).count(Operation.READ);

        var positions = partitions.stream().map(id -> position(id, 0)).toArray(FetchRequest.Topic[]::new);
        FetchResponse response = client.fetch(1, fetchRequest(positions).maxBytes(100));

        assertThat(response.responses().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .flatMap(answer -> values(answer).stream()))
                .containsExactly("first");
        assertThat(cluster.disk(1).count(Operation.READ) - before).isLessThan(80);
    }

    @Test
    void aFollowerThatCutsManyLogsRewritesItsCheckpointsOnce() {
        List<TopicPartition> partitions = createAndWrite(30, List.of(2, 1));
        cluster.simulation.runFor(1000);
        cluster.cutFromPeers(2);
        partitions.forEach(id -> client.produce(2, id, LEADER_ONLY, "lost"));
        cluster.stop(2);
        cluster.heal();
        partitions.forEach(id -> cluster.awaitLeader(id, 1));
        var writes = new AtomicInteger();
        cluster.disk(2).failWhen((operation, path) -> {
            if (operation == Operation.CREATE && path.endsWith("recovery-point-offset-checkpoint.tmp")) {
                writes.incrementAndGet();
            }
            return false;
        });

        cluster.start(2);
        partitions.forEach(id -> cluster.awaitIsr(id, 1, 2));

        assertThat(partitions).allSatisfy(id -> assertThat(cluster.logOn(2, id)).containsExactly("first"));
        assertThat(writes).hasValue(1);
    }

    private List<TopicPartition> createAndWrite(int count, List<Integer> replicas) {
        List<TopicPartition> partitions = IntStream.range(0, count)
                .mapToObj(number -> client.create("topic-" + number, replicas))
                .toList();
        partitions.forEach(id -> client.produce(replicas.get(0), id, LEADER_ONLY, "first"));
        return partitions;
    }
}
