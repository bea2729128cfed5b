package io.rookery.healing.leader;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.controller.Controller;
import io.rookery.network.Transport;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.PartitionStateStore;
import io.rookery.replication.replica.Replica;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the leaders of an impaired broker's partitions in ZooKeeper, as the controller's commands may not get through.
 * Otherwise the broker would keep its writers waiting, and tell clients that it still leads. It lives on the hand-over lane.
 */
final class StoredLeaders {
    private static final Logger LOG = LoggerFactory.getLogger(StoredLeaders.class);

    private final BrokerContext context;
    private final Controller controller;
    private final Transport transport;
    private final StallDetector stalls;
    private final Executor lane;
    // Stepping down takes a replica's lock, which an append may hold for ever.
    private final Executor stepDowns;
    private final PartitionStateStore states;
    private Set<Replica> formerLeaders = Set.of();
    private boolean reading;

    StoredLeaders(
            BrokerContext context, Controller controller, Transport transport, StallDetector stalls, Executor lane) {
        this.context = context;
        this.controller = controller;
        this.transport = transport;
        this.stalls = stalls;
        this.lane = lane;
        this.stepDowns = context.scheduler().lane("step-down");
        this.states = new PartitionStateStore(context.registry(), BatchWriter.unfenced(context.registry()));
    }

    void expectHandoverOf(List<Replica> leaders) {
        formerLeaders = Set.copyOf(leaders);
    }

    /** Does nothing while an earlier call is at work. */
    void catchUp(List<Replica> replicas) {
        if (reading) {
            return;
        }
        reading = true;
        ClusterSnapshot before = context.metadata().snapshot();
        states.read(replicas.stream().map(Replica::id).toList())
                .whenCompleteAsync(
                        (found, failure) -> {
                            reading = false;
                            if (failure == null) {
                                Map<Replica, PartitionState> stored = new LinkedHashMap<>();
                                for (int index = 0; index < replicas.size(); index++) {
                                    Replica replica = replicas.get(index);
                                    found.get(index).ifPresent(node -> stored.put(replica, node.state()));
                                }
                                // Clients that are turned away ask for the metadata at once.
                                updateMetadata(before, stored);
                                stepDown(stored);
                            }
                        },
                        lane);
    }

    private void updateMetadata(ClusterSnapshot before, Map<Replica, PartitionState> stored) {
        Map<TopicPartition, PartitionMetadata> newer = new HashMap<>();
        stored.forEach((replica, state) -> before.partition(replica.id())
                .filter(known -> known.partitionEpoch() < state.partitionEpoch()
                        && known.term().epoch() <= state.leaderEpoch())
                .ifPresent(known -> newer.put(
                        replica.id(),
                        new PartitionMetadata(
                                new LeaderAndEpoch(state.leader(), state.leaderEpoch()),
                                state.partitionEpoch(),
                                known.replicas(),
                                state.isr(),
                                known.offlineReplicas(),
                                List.of(),
                                List.of()))));
        context.metadata().catchUp(before, controller.status().holder().orElse(before.controllerId()), newer);
    }

    private void stepDown(Map<Replica, PartitionState> stored) {
        Set<Replica> hung = stalls.withStalledAppends();
        boolean replaced = false;
        for (Map.Entry<Replica, PartitionState> entry : stored.entrySet()) {
            Replica replica = entry.getKey();
            PartitionState state = entry.getValue();
            if (state.leader() != context.brokerId()) {
                replaced |= formerLeaders.contains(replica);
                if (replica.isLeader()) {
                    stalls.holdAcksForHandover(List.of(replica));
                    if (!hung.contains(replica)) {
                        stepDowns.execute(() -> replica.stopLeadingBefore(state.leaderEpoch()));
                    }
                }
            }
        }
        if (replaced && !hung.isEmpty()) {
            // An append that hangs holds up its connection, and all others on its event loop.
            LOG.warn(
                    "Broker {} closes its connections, so that clients that wait for its disk look for the new leaders",
                    context.brokerId());
            formerLeaders = Set.of();
            transport.breakAcceptedConnections();
        }
    }
}
