package io.rookery.controller.delivery;

import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.RookeryInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a batch as at most one request of each kind to each broker. */
public final class RequestBatchSender {
    /** Hears the brokers' replies, on the controller's lane but outside any event. */
    public interface Listener {
        void onLeaderAndIsrResponse(LiveBroker broker, LeaderAndIsrResponse reply);

        void onStopReplicaResponse(LiveBroker broker, List<ControlledPartition> asked, StopReplicaResponse reply);
    }

    private static final Logger LOG = LoggerFactory.getLogger(RequestBatchSender.class);

    private final ClusterState cluster;
    private final ControllerChannelManager channelManager;
    private final ControlRequests requests;
    private final Listener listener;

    public RequestBatchSender(
            int controllerId,
            int controllerEpoch,
            String interBrokerListener,
            ClusterState cluster,
            ControllerChannelManager channelManager,
            Listener listener) {
        this.cluster = cluster;
        this.channelManager = channelManager;
        this.requests = new ControlRequests(controllerId, controllerEpoch, interBrokerListener, cluster);
        this.listener = listener;
    }

    /** Leaves the batch empty. */
    public void send(BrokerRequestBatch batch) {
        UpdateMetadataRequest.Builder changes = requests.updateMetadata(batch.metadata());
        UpdateMetadataRequest.Builder everything = batch.anyNeedsEverything() ? requests.fullMetadata() : changes;
        for (LiveBroker broker : cluster.brokers()) {
            UpdateMetadataRequest.Builder metadata = batch.needsEverything(broker.id()) ? everything : changes;
            channelManager.to(broker.id()).ifPresent(sender -> {
                // Roles go first, so that clients are not sent to a leader that does not know it yet. But a follower
                // finds its leader's address in the metadata, so that must lead the way when a broker has joined.
                if (batch.anyNeedsEverything()) {
                    sendUpdateMetadata(sender, broker, metadata);
                }
                sendLeaderAndIsr(sender, broker, batch.roles(broker.id()));
                if (!batch.anyNeedsEverything() && batch.hasMetadata()) {
                    sendUpdateMetadata(sender, broker, metadata);
                }
                sendStopReplica(sender, broker, List.copyOf(batch.stops(broker.id())));
            });
        }
        batch.clear();
    }

    /**
     * Shows the brokers these partitions' new leaders before the event is over. Kafka and earlier releases would take
     * that for a new controller's whole picture, so they wait for the batch.
     */
    public void preview(List<ControlledPartition> partitions) {
        if (partitions.isEmpty()) {
            return;
        }
        UpdateMetadataRequest.Builder metadata =
                requests.updateMetadata(partitions).isPreview(true);
        for (LiveBroker broker : cluster.brokers()) {
            channelManager
                    .to(broker.id())
                    .filter(sender -> broker.info()
                            .rookery()
                            .filter(RookeryInfo::servesOwnApis)
                            .isPresent())
                    .ifPresent(sender -> {
                        Map<ControlledPartition, Boolean> roles = new LinkedHashMap<>();
                        partitions.stream()
                                .filter(partition -> partition.phaseOf(broker.id()) == ReplicaPhase.ONLINE)
                                .forEach(partition -> roles.put(partition, false));
                        if (!roles.isEmpty()) {
                            sender.send(
                                    requests.leaderAndIsr(roles)
                                            .isPreview(true)
                                            .brokerEpoch(broker.epoch())
                                            .build(),
                                    ControlRequests.LEADER_AND_ISR_VERSION,
                                    reply -> logRefusal(broker, reply.errorCode()));
                        }
                        sendUpdateMetadata(sender, broker, metadata);
                    });
        }
    }

    private void sendUpdateMetadata(BrokerSender sender, LiveBroker broker, UpdateMetadataRequest.Builder request) {
        sender.send(
                request.brokerEpoch(broker.epoch()).build(),
                ControlRequests.UPDATE_METADATA_VERSION,
                reply -> logRefusal(broker, reply.errorCode()));
    }

    private void sendLeaderAndIsr(BrokerSender sender, LiveBroker broker, Map<ControlledPartition, Boolean> roles) {
        if (!roles.isEmpty()) {
            sender.send(
                    requests.leaderAndIsr(roles).brokerEpoch(broker.epoch()).build(),
                    ControlRequests.LEADER_AND_ISR_VERSION,
                    reply -> {
                        logRefusal(broker, reply.errorCode());
                        listener.onLeaderAndIsrResponse(broker, reply);
                    });
        }
    }

    private void sendStopReplica(BrokerSender sender, LiveBroker broker, List<ControlledPartition> stops) {
        if (!stops.isEmpty()) {
            // A deletion can begin while a plain stop is on its way, and the reply to that must not pass for its own.
            List<ControlledPartition> deletions =
                    stops.stream().filter(ControlledPartition::isDeleting).toList();
            sender.send(
                    requests.stopReplica(broker.id(), stops)
                            .brokerEpoch(broker.epoch())
                            .build(),
                    ControlRequests.STOP_REPLICA_VERSION,
                    reply -> {
                        logRefusal(broker, reply.errorCode());
                        listener.onStopReplicaResponse(broker, deletions, reply);
                    });
        }
    }

    // A stale epoch means that news from ZooKeeper is on its way, which will put things right.
    private static void logRefusal(LiveBroker broker, ErrorCode error) {
        if (error != ErrorCode.NONE
                && error != ErrorCode.STALE_BROKER_EPOCH
                && error != ErrorCode.STALE_CONTROLLER_EPOCH) {
            LOG.warn("Broker {} refused a request from the controller: {}", broker.id(), error);
        }
    }
}
