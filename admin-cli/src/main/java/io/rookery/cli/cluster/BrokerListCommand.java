package io.rookery.cli.cluster;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.Connection;
import io.rookery.cli.client.PartitionState;
import io.rookery.cli.client.Sizes;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.Node;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rookery broker list}. */
@Command(
        name = "list",
        header = "List the brokers and what they hold.",
        description = "A broker that is down is listed for as long as it has replicas.",
        footer = {"%nExample:", "  rookery broker list"})
public final class BrokerListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        var table = new Table("ID", "RUNNING", "CONTROLLER", "ADDRESS", "RACK", "REPLICAS", "LEADERS", "BYTES");
        try (Connection connection = cluster.connect()) {
            Optional<Integer> controller = Optional.ofNullable(connection.await(
                            connection.admin().describeCluster().controller(), "list the brokers"))
                    .map(Node::id);
            Map<Integer, Node> running = connection.brokers();
            SortedMap<Integer, Integer> replicas = new TreeMap<>();
            Map<Integer, Integer> leaders = new HashMap<>();
            running.keySet().forEach(id -> replicas.put(id, 0));
            for (PartitionState partition : connection.allPartitions()) {
                partition.replicas().forEach(id -> replicas.merge(id, 1, Integer::sum));
                partition.leader().ifPresent(id -> leaders.merge(id, 1, Integer::sum));
            }
            Sizes sizes = Sizes.read(connection, running.keySet());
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
                        sizes.total(id).map(ByteSize::new));
            });
        }
        console.show(table);
    }
}
