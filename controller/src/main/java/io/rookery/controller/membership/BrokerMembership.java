package io.rookery.controller.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.LiveBroker;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the brokers' registrations. A new epoch under a known id is a death and a start. */
public final class BrokerMembership {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerMembership.class);

    private final ControllerContext context;
    private final ClusterState cluster;
    private final ControllerChannelManager channelManager;
    private final PartitionLeaders leaders;
    private final BrokerStore store;
    private final Runnable watch;

    public BrokerMembership(
            ControllerContext context, ControllerChannelManager channelManager, PartitionLeaders leaders) {
        this.context = context;
        this.cluster = context.cluster();
        this.channelManager = channelManager;
        this.leaders = leaders;
        this.store = new BrokerStore(context.registry());
        this.watch = () -> context.events().submit(this::refresh);
    }

    public CompletionStage<Void> refresh() {
        return store.readLive(watch).thenComposeAsync(this::apply, context.events());
    }

    /** The broker's present registration. Its request can overtake the news of that, so ZooKeeper is asked if need be. */
    CompletionStage<Optional<LiveBroker>> lookUp(int id, long claimedEpoch) {
        boolean known = cluster.broker(id)
                .filter(broker -> broker.epoch() >= claimedEpoch)
                .isPresent();
        return known
                ? completedFuture(cluster.broker(id))
                : refresh().thenApplyAsync(done -> cluster.broker(id), context.events());
    }

    private CompletionStage<Void> apply(List<LiveBroker> registered) {
        Set<Integer> died = new HashSet<>();
        Set<Integer> started = new HashSet<>();
        Map<Integer, Long> epochs = registered.stream().collect(Collectors.toMap(LiveBroker::id, LiveBroker::epoch));
        for (LiveBroker broker : cluster.brokers()) {
            if (!Objects.equals(epochs.get(broker.id()), broker.epoch())) {
                died.add(broker.id());
                remove(broker);
            }
        }
        for (LiveBroker broker : registered) {
            if (!cluster.isLive(broker)) {
                started.add(broker.id());
                add(broker);
            } else {
                followEndpoints(broker);
            }
        }
        List<ControlledPartition> touched = cluster.partitions().stream()
                .filter(partition ->
                        partition.replicas().stream().anyMatch(id -> died.contains(id) || started.contains(id)))
                .toList();
        touched.forEach(partition -> updateReplicas(partition, died, started));
        return leaders.settle(touched);
    }

    private void remove(LiveBroker broker) {
        LOG.info("Broker {} has left the cluster", broker.id());
        cluster.remove(broker);
        channelManager.close(broker.id());
        context.requestBatch().brokerLeft();
    }

    private void add(LiveBroker broker) {
        LOG.info("Broker {} is in the cluster, with epoch {}", broker.id(), broker.epoch());
        cluster.add(broker);
        channelManager.open(broker.info());
        context.requestBatch().brokerJoined(broker.id());
    }

    private void followEndpoints(LiveBroker broker) {
        BrokerInfo known = cluster.broker(broker.id()).orElseThrow().info();
        if (!known.endpoints().equals(broker.info().endpoints())) {
            LOG.info("Broker {} now advertises {}", broker.id(), broker.info().endpoints());
            cluster.add(broker);
            channelManager.follow(known, broker.info());
            context.requestBatch().endpointsChanged();
        }
    }

    private void updateReplicas(ControlledPartition partition, Set<Integer> died, Set<Integer> started) {
        partition.replicas().stream().distinct().forEach(broker -> {
            if (died.contains(broker)) {
                partition.brokerDied(broker);
            }
            if (started.contains(broker)) {
                partition.replicaStateMachine().onBrokerStarted(broker);
                if (partition.phaseOf(broker) == ReplicaPhase.DELETING) {
                    context.requestBatch().stop(broker, partition);
                }
            }
        });
        context.requestBatch().describe(partition);
    }
}
