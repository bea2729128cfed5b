package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.TieringListing;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.route.RouteCalls;
import io.rookery.cli.route.RouteListing;
import io.rookery.protocol.message.DescribeTieringResponse.TieredPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        header = "Show the leader and the replicas of each partition, and the topic's routes.",
        description =
                "For a tiered topic it also shows each leader's local and remote bytes, and those that wait for their upload, if you may describe the cluster.",
        footer = {"%nExample:", "  rookery topic describe orders"})
final class TopicDescribeCommand implements Runnable {
    /** A frozen leader must not hold up the rest of the answer for long. */
    private static final int SIZES_MILLIS = 2000;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            List<DescribedPartition> partitions = connection.partitions(name, List.of());
            var tiering = TieringListing.of(
                    leadersOf(partitions, connection), Optional.of(name), new BrokerCalls(cluster, SIZES_MILLIS));
            Table table = tiering.isEmpty() ? plain(partitions) : withSizes(partitions, tiering.leaders());
            var calls = new RouteCalls(connection);
            var routes = new RouteListing(calls.describe(calls.visibleRoutesOf(List.of(name))));
            List<Object> paragraphs = new ArrayList<>(List.of(table));
            if (!routes.routes().isEmpty()) {
                paragraphs.addAll(routes.paragraphs());
            }
            console.show(Json.object("name", name, "partitions", table, "routes", routes.json()), paragraphs.toArray());
            if (!tiering.isEmpty()) {
                tiering.troubles().forEach(console::note);
            }
        }
    }

    private static List<Node> leadersOf(List<DescribedPartition> partitions, AdminConnection connection) {
        Set<Integer> leaders = partitions.stream()
                .flatMap(partition -> partition.leader().stream())
                .collect(Collectors.toSet());
        return connection.brokers().values().stream()
                .filter(broker -> leaders.contains(broker.id()))
                .toList();
    }

    private static Table plain(List<DescribedPartition> partitions) {
        var table = new Table("PARTITION", "LEADER", "REPLICAS", "IN-SYNC");
        partitions.forEach(
                state -> table.add(state.id().partition(), state.leader(), state.replicas(), state.inSync()));
        return table;
    }

    private static Table withSizes(List<DescribedPartition> partitions, Map<Integer, TieredPartition> leaders) {
        var table = new Table("PARTITION", "LEADER", "REPLICAS", "IN-SYNC", "LOCAL-SIZE", "REMOTE-SIZE", "TO-UPLOAD");
        for (DescribedPartition state : partitions) {
            Optional<TieredPartition> leader =
                    Optional.ofNullable(leaders.get(state.id().partition()));
            table.add(
                    state.id().partition(),
                    state.leader(),
                    state.replicas(),
                    state.inSync(),
                    leader.map(TieredPartition::localBytes).map(ByteSize::new),
                    leader.map(TieredPartition::remoteBytes)
                            .filter(bytes -> bytes >= 0)
                            .map(ByteSize::new),
                    leader.map(TieredPartition::pendingBytes).map(ByteSize::new));
        }
        return table;
    }
}
