package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.fromClient;
import static io.rookery.cli.client.TopicPartitions.toClient;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.DiskSpace;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.healing.plan.RunningBroker;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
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

/**
 * A cluster as it will be once its running reassignments have ended. Plans start from there, which is how a
 * command that is run again carries on.
 */
record ClusterLayoutReader(ClusterLayout layout, List<PlannedReassignment> running) {
    static ClusterLayoutReader take(AdminConnection connection) {
        return take(connection, ClusterLoad.UNKNOWN);
    }

    static ClusterLayoutReader take(AdminConnection connection, ClusterLoad load) {
        // In this order, a reassignment that ends between the questions is still known by its target.
        Map<TopicPartition, PartitionReassignment> reassignments = new ReassignmentCalls(connection).list();
        List<DescribedPartition> partitions = connection.allPartitions();
        Map<Integer, Node> nodes = connection.brokers();
        ReplicaSizes sizes = ReplicaSizes.readAll(connection, nodes.keySet());

        List<PartitionPlacement> placements = new ArrayList<>();
        List<PlannedReassignment> running = new ArrayList<>();
        for (DescribedPartition partition : partitions) {
            TopicPartition id = fromClient(partition.id());
            long bytes = sizes.largest(partition.id(), partition.replicas()).orElse(0L);
            Optional<PlannedReassignment> reassignment = Optional.ofNullable(reassignments.get(id))
                    .map(listed -> ReassignmentCalls.asReassignment(id, listed, bytes));
            reassignment.ifPresent(running::add);
            placements.add(new PartitionPlacement(
                    id,
                    reassignment.map(PlannedReassignment::to).orElse(partition.replicas()),
                    bytes,
                    load.traffic().getOrDefault(id, Traffic.NONE)));
        }
        List<Integer> drained = new ControllerCalls(connection).abilities().drained();
        List<RunningBroker> brokers = nodes.values().stream()
                .map(node -> new RunningBroker(
                        node.id(),
                        node.hasRack() ? node.rack() : "",
                        load.reports()
                                .disk(node.id())
                                .or(() -> Optional.ofNullable(sizes.disks().get(node.id())))
                                .map(disk -> afterRunning(disk, node.id(), running, sizes)),
                        load.drained().contains(node.id())))
                .map(broker -> drained.contains(broker.id()) ? broker.drained() : broker)
                .toList();
        return new ClusterLayoutReader(new ClusterLayout(brokers, placements), running);
    }

    /** The planned reassignments and the running ones that are wanted. A planned one replaces one that runs. */
    List<PlannedReassignment> merge(List<PlannedReassignment> planned, Predicate<PlannedReassignment> wanted) {
        Map<TopicPartition, PlannedReassignment> redirecting = new HashMap<>();
        SortedMap<TopicPartition, PlannedReassignment> merged = new TreeMap<>();
        for (PlannedReassignment reassignment : running) {
            redirecting.put(reassignment.partition(), reassignment);
            if (wanted.test(reassignment)) {
                merged.put(reassignment.partition(), reassignment);
            }
        }
        for (PlannedReassignment reassignment : planned) {
            List<Integer> origin = redirecting
                    .getOrDefault(reassignment.partition(), reassignment)
                    .from();
            merged.put(
                    reassignment.partition(),
                    new PlannedReassignment(reassignment.partition(), origin, reassignment.to(), reassignment.bytes()));
        }
        return List.copyOf(merged.values());
    }

    Map<TopicPartition, PartitionPlacement> placements() {
        return layout.placements().stream()
                .collect(Collectors.toMap(PartitionPlacement::partition, placement -> placement));
    }

    private static DiskSpace afterRunning(
            DiskSpace disk, int broker, List<PlannedReassignment> running, ReplicaSizes sizes) {
        long coming = 0;
        long going = 0;
        for (PlannedReassignment reassignment : running) {
            long held = sizes.of(toClient(reassignment.partition()), broker).orElse(0L);
            coming += reassignment.added().contains(broker) ? reassignment.bytes() - held : 0;
            going += reassignment.removed().contains(broker) ? held : 0;
        }
        return disk.expecting(coming, going);
    }
}
