package io.rookery.controller.delivery;

import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.Partition;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.registry.cluster.LiveBroker;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an announcement as at most one request of each kind to each broker. */
public final class RequestBatchSender {
    /** Hears the brokers' replies, on the controller's lane but outside any event. */
    public interface Listener {
        void rolesAnswered(LiveBroker broker, LeaderAndIsrResponse reply);

        void deletionsAnswered(LiveBroker broker, List<Partition> asked, StopReplicaResponse reply);
    }

    private static final Logger LOG = LoggerFactory.getLogger(RequestBatchSender.class);

    private final ClusterState cluster;
    private final ControllerChannelManager senders;
    private final ControlRequests requests;
    private final Listener listener;

    public RequestBatchSender(
            int controllerId,
            int controllerEpoch,
            String interBrokerListener,
            ClusterState cluster,
            ControllerChannelManager senders,
            Listener listener) {
        this.cluster = cluster;
        this.senders = senders;
        this.requests = new ControlRequests(controllerId, controllerEpoch, interBrokerListener, cluster);
        this.listener = listener;
    }

    /** Leaves the announcement empty. */
    public void send(BrokerRequestBatch news) {
        UpdateMetadataRequest.Builder changes = requests.updateMetadata(news.metadata());
        UpdateMetadataRequest.Builder everything = news.anyNeedsEverything() ? requests.fullMetadata() : changes;
        for (LiveBroker broker : cluster.brokers()) {
            UpdateMetadataRequest.Builder metadata = news.needsEverything(broker.id()) ? everything : changes;
            senders.to(broker.id()).ifPresent(sender -> {
                // Roles go first, so that clients are not sent to a leader that does not know it yet. But a follower
                // finds its leader's address in the metadata, so that must lead the way when a broker has joined.
                if (news.anyNeedsEverything()) {
                    sendMetadata(sender, broker, metadata);
                }
                sendRoles(sender, broker, news.roles(broker.id()));
                if (!news.anyNeedsEverything() && news.hasMetadata()) {
                    sendMetadata(sender, broker, metadata);
                }
                sendStops(sender, broker, List.copyOf(news.stops(broker.id())));
            });
        }
        news.clear();
    }

    private void sendMetadata(BrokerSender sender, LiveBroker broker, UpdateMetadataRequest.Builder request) {
        sender.send(
                request.brokerEpoch(broker.epoch()).build(),
                ControlRequests.UPDATE_METADATA_VERSION,
                reply -> logRefusal(broker, reply.errorCode()));
    }

    private void sendRoles(BrokerSender sender, LiveBroker broker, Map<Partition, Boolean> roles) {
        if (!roles.isEmpty()) {
            sender.send(
                    requests.leaderAndIsr(roles).brokerEpoch(broker.epoch()).build(),
                    ControlRequests.LEADER_AND_ISR_VERSION,
                    reply -> {
                        logRefusal(broker, reply.errorCode());
                        listener.rolesAnswered(broker, reply);
                    });
        }
    }

    private void sendStops(BrokerSender sender, LiveBroker broker, List<Partition> stops) {
        if (!stops.isEmpty()) {
            // A deletion can begin while a plain stop is on its way, and the reply to that must not pass for its own.
            List<Partition> deletions =
                    stops.stream().filter(Partition::isDeleting).toList();
            sender.send(
                    requests.stopReplica(broker.id(), stops)
                            .brokerEpoch(broker.epoch())
                            .build(),
                    ControlRequests.STOP_REPLICA_VERSION,
                    reply -> {
                        logRefusal(broker, reply.errorCode());
                        listener.deletionsAnswered(broker, deletions, reply);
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
