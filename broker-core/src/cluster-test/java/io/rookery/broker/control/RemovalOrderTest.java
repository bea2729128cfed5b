package io.rookery.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.Replica;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A broker can read of a removal in ZooKeeper while older commands are still on their way to it. */
class RemovalOrderTest {
    private final SimulatedCluster cluster = new SimulatedCluster(3)
            .with("rookery.failover.enable", false)
            .with("min.insync.replicas", 1)
            .start(1, 2);

    @Test
    void anOlderCommandNeverMakesItTheLeaderOfAnEmptiedLog() {
        TopicPartition orders = cluster.newClient().create("orders", List.of(2));
        cluster.newClient().produce(2, orders, -1, "a");
        cluster.network.cut(SimulatedCluster.host(1), SimulatedCluster.host(2));
        cluster.session(2).cutOff();
        cluster.zooKeeper.delete("/controller");
        cluster.simulation.runFor(1000);
        cluster.session(2).heal();
        new ControllerClient(cluster.newClient(), 1).withoutWaiting().delete("orders");
        cluster.simulation.runFor(1000);

        cluster.network.delayBy(() -> 50);
        cluster.network.heal();
        cluster.runUntil(() -> {
            cluster.metrics(2)
                    .replicas()
                    .find(orders)
                    .filter(Replica::isLeader)
                    .ifPresent(replica -> assertThat(replica.log().endOffset()).isEqualTo(1));
            return cluster.zooKeeper.text("/brokers/topics/orders").isEmpty();
        });
    }
}
