package io.rookery.controller.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import io.rookery.registry.cluster.LiveBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers ControlledShutdown: moves a broker's leaderships away, and takes it out of the ISRs, before it stops. */
public record ControlledShutdownHandler(
        ControllerContext context,
        BrokerMembership membership,
        PartitionLeaders leaders,
        ControllerChannelManager channelManager) {
    private static final Logger LOG = LoggerFactory.getLogger(ControlledShutdownHandler.class);
    private static final long UNKNOWN_EPOCH = -1;

    public static ControlledShutdownResponse refuse(ErrorCode error) {
        return ControlledShutdownResponse.builder().errorCode(error).build();
    }

    /** The answer waits for the new leaders, so that clients have somewhere to go when the old one closes its ports. */
    public CompletionStage<ControlledShutdownResponse> handle(ControlledShutdownRequest request) {
        return context.events()
                .submit(() -> membership
                        .lookUp(request.brokerId(), request.brokerEpoch())
                        .thenComposeAsync(broker -> shutDown(request, broker), context.events()))
                .thenCompose(
                        response -> channelManager.applied(0, Long.MAX_VALUE).thenApply(done -> response));
    }

    private CompletionStage<ControlledShutdownResponse> shutDown(
            ControlledShutdownRequest request, Optional<LiveBroker> found) {
        if (found.isEmpty()) {
            return completedFuture(refuse(ErrorCode.BROKER_NOT_AVAILABLE));
        }
        if (request.brokerEpoch() != UNKNOWN_EPOCH
                && request.brokerEpoch() < found.get().epoch()) {
            return completedFuture(refuse(ErrorCode.STALE_BROKER_EPOCH));
        }
        int broker = request.brokerId();
        if (context.cluster().markLeaving(broker)) {
            LOG.info("Broker {} is shutting down", broker);
        }
        // On a repeated request, only what the broker still leads is left to do.
        List<ControlledPartition> partitions = context.cluster().partitionsOn(broker).stream()
                .filter(partition -> partition.phaseOf(broker).isServing()
                        || (partition.leader() == broker && !partition.isDeleting()))
                .toList();
        partitions.stream()
                .filter(partition -> partition.phaseOf(broker).isServing())
                .forEach(partition -> partition.replicaStateMachine().onControlledShutdown(broker));
        return leaders.settle(partitions).thenApplyAsync(done -> finish(broker, partitions), context.events());
    }

    private ControlledShutdownResponse finish(int broker, List<ControlledPartition> partitions) {
        List<ControlledShutdownResponse.Partition> remaining = new ArrayList<>();
        for (ControlledPartition partition : partitions) {
            if (partition.leader() != broker) {
                // If it went on fetching, its leader would keep proposing it for the ISR.
                context.requestBatch().stop(broker, partition);
            } else if (partition.replicas().size() > 1) {
                // A partition with one replica can have no other leader, so it is no reason to wait.
                remaining.add(new ControlledShutdownResponse.Partition(
                        partition.id().topic(), partition.id().partition()));
            }
        }
        return new ControlledShutdownResponse(ErrorCode.NONE, remaining);
    }
}
