package io.rookery.cli.cluster;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.Node;

/**
 * The brokers and what they hold. Apart from its command, which a starting broker loads, as it needs Kafka's client.
 */
final class BrokerTable {
    private BrokerTable() {}

    static Table read(AdminConnection connection) {
        var table =
                new Table("ID", "RUNNING", "CONTROLLER", "ADDRESS", "RACK", "REPLICAS", "LEADERS", "BYTES", "DRAINED");
        Optional<List<Integer>> drained = new ControllerCalls(connection).drainedIfKnown();
        Optional<Integer> controller = Optional.ofNullable(
                        connection.await(connection.admin().describeCluster().controller(), "list the brokers"))
                .map(Node::id);
        Map<Integer, Node> running = connection.brokers();
        SortedMap<Integer, Integer> replicas = new TreeMap<>();
        Map<Integer, Integer> leaders = new HashMap<>();
        running.keySet().forEach(id -> replicas.put(id, 0));
        for (DescribedPartition partition : connection.allPartitions()) {
            partition.replicas().forEach(id -> replicas.merge(id, 1, Integer::sum));
            partition.leader().ifPresent(id -> leaders.merge(id, 1, Integer::sum));
        }
        ReplicaSizes sizes = ReplicaSizes.read(connection, running.keySet());
        replicas.forEach((id, count) -> {
            Optional<Node> node = Optional.ofNullable(running.get(id));
            table.add(
                    id,
                    node.isPresent(),
                    controller.equals(Optional.of(id)),
                    node.map(broker -> broker.host() + ":" + broker.port()),
                    node.map(Node::rack),
                    count,
                    leaders.getOrDefault(id, 0),
                    sizes.total(id).map(ByteSize::new),
                    drained.map(ids -> ids.contains(id)));
        });
        return table;
    }
}
