package io.rookery.cli.move;

import io.rookery.cli.client.Connection;
import io.rookery.cli.client.PartitionState;
import io.rookery.cli.client.Sizes;
import io.rookery.cli.plan.Broker;
import io.rookery.cli.plan.Layout;
import io.rookery.cli.plan.Move;
import io.rookery.cli.plan.Placement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/**
 * A cluster as it will be once its running moves have ended. Plans start from there, which is how a command that is
 * run again carries on.
 */
record Survey(Layout layout, List<Move> running) {
    static Survey take(Connection connection) {
        // In this order, a move that ends between the questions is still known by its target.
        Map<TopicPartition, PartitionReassignment> reassignments = new Reassignments(connection).list();
        List<PartitionState> partitions = connection.allPartitions();
        Map<Integer, Node> nodes = connection.brokers();
        Sizes sizes = Sizes.readAll(connection, nodes.keySet());

        List<Placement> placements = new ArrayList<>();
        List<Move> running = new ArrayList<>();
        for (PartitionState partition : partitions) {
            long bytes = sizes.largest(partition.id(), partition.replicas()).orElse(0L);
            Optional<Move> move = Optional.ofNullable(reassignments.get(partition.id()))
                    .map(reassignment -> Reassignments.asMove(partition.id(), reassignment, bytes));
            move.ifPresent(running::add);
            placements.add(new Placement(partition.id(), move.map(Move::to).orElse(partition.replicas()), bytes));
        }
        List<Broker> brokers = nodes.values().stream()
                .map(node -> new Broker(node.id(), node.hasRack() ? node.rack() : ""))
                .toList();
        return new Survey(new Layout(brokers, placements), running);
    }

    /** The planned moves and the running ones that are wanted. A planned move of a moving partition redirects it. */
    List<Move> merge(List<Move> planned, Predicate<Move> wanted) {
        Map<TopicPartition, Move> redirecting = new HashMap<>();
        SortedMap<TopicPartition, Move> moves = new TreeMap<>(PartitionState.ORDER);
        for (Move move : running) {
            redirecting.put(move.partition(), move);
            if (wanted.test(move)) {
                moves.put(move.partition(), move);
            }
        }
        for (Move move : planned) {
            List<Integer> origin =
                    redirecting.getOrDefault(move.partition(), move).from();
            moves.put(move.partition(), new Move(move.partition(), origin, move.to(), move.bytes()));
        }
        return List.copyOf(moves.values());
    }

    Map<TopicPartition, Placement> placements() {
        return layout.placements().stream().collect(Collectors.toMap(Placement::partition, placement -> placement));
    }
}
