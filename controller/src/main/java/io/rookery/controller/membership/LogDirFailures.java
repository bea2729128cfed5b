package io.rookery.controller.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.LogDirectoryNotices;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the replicas in a failed log directory offline, until their broker restarts. */
public final class LogDirFailures {
    private static final Logger LOG = LoggerFactory.getLogger(LogDirFailures.class);

    private final ControllerContext context;
    private final PartitionLeaders leaders;
    private final LogDirectoryNotices notices;
    private final Runnable watch;

    public LogDirFailures(ControllerContext context, PartitionLeaders leaders) {
        this.context = context;
        this.leaders = leaders;
        this.notices = new LogDirectoryNotices(context.registry());
        this.watch = () -> context.events().submit(this::takeNotices);
    }

    /** A notice does not say which replicas are lost, so the broker is sent all its roles, and its reply tells. */
    public CompletionStage<Void> takeNotices() {
        return notices.take(context.writer(), watch)
                .thenAcceptAsync(brokers -> brokers.forEach(this::probe), context.events());
    }

    public CompletionStage<Void> onReply(LiveBroker broker, LeaderAndIsrResponse reply) {
        List<ControlledPartition> lost = reply.topics().stream()
                .flatMap(topic -> topic.partitionErrors().stream()
                        .filter(answer -> answer.errorCode() == ErrorCode.KAFKA_STORAGE_ERROR)
                        .flatMap(answer -> context
                                .cluster()
                                .topic(topic.topicId())
                                .flatMap(known -> known.partition(answer.partitionIndex()))
                                .stream()))
                .filter(partition -> partition.phaseOf(broker.id()).isRunning())
                .distinct()
                .toList();
        if (lost.isEmpty() || !context.cluster().isLive(broker)) {
            return completedFuture(null);
        }
        LOG.warn(
                "Broker {} has lost {} replicas, such as {}, with a log directory",
                broker.id(),
                lost.size(),
                lost.get(0));
        for (ControlledPartition partition : lost) {
            partition.replicaStateMachine().onLogDirFailed(broker.id());
            context.requestBatch().describe(partition);
        }
        return leaders.settle(lost);
    }

    private void probe(int broker) {
        for (ControlledPartition partition : context.cluster().partitionsOn(broker)) {
            if (partition.phaseOf(broker).isServing()) {
                context.requestBatch().assignRole(broker, partition);
            }
        }
    }
}
