package io.rookery.controller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.context.ControllerEventQueue;
import io.rookery.controller.delivery.BrokerRequestBatch;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.delivery.RequestBatchSender;
import io.rookery.controller.healing.HealingHooks;
import io.rookery.controller.leader.ElectLeadersHandler;
import io.rookery.controller.leader.ElectionSettings;
import io.rookery.controller.leader.Handovers;
import io.rookery.controller.leader.LogEndQuery;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.leader.PreferredLeaderElections;
import io.rookery.controller.membership.AllocateProducerIdsHandler;
import io.rookery.controller.membership.AlterPartitionHandler;
import io.rookery.controller.membership.BrokerMembership;
import io.rookery.controller.membership.ControlledShutdownHandler;
import io.rookery.controller.membership.ImpairedBrokerTracker;
import io.rookery.controller.membership.LogDirFailures;
import io.rookery.controller.reassignment.AlterReassignmentsHandler;
import io.rookery.controller.reassignment.ListReassignmentsHandler;
import io.rookery.controller.reassignment.ProvisionalAssignments;
import io.rookery.controller.reassignment.ReassignmentZnode;
import io.rookery.controller.reassignment.Reassignments;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaImpairments;
import io.rookery.controller.topic.CreatePartitionsHandler;
import io.rookery.controller.topic.CreateTopicsHandler;
import io.rookery.controller.topic.DeleteTopicsHandler;
import io.rookery.controller.topic.TopicDeletion;
import io.rookery.controller.topic.TopicPlanner;
import io.rookery.controller.topic.TopicTracker;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Subscription;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.ControllerEpoch;
import io.rookery.registry.cluster.LiveBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The controller for one controller epoch. Everything that it knows lives here, so a resignation forgets it all. */
final class ActiveController {
    /** The requests that only a controller answers. */
    record Handlers(
            CreateTopicsHandler createTopics,
            CreatePartitionsHandler createPartitions,
            DeleteTopicsHandler deleteTopics,
            ElectLeadersHandler electLeaders,
            AlterReassignmentsHandler alterReassignments,
            ListReassignmentsHandler listReassignments,
            AlterPartitionHandler alterPartition,
            AllocateProducerIdsHandler allocateProducerIds,
            ControlledShutdownHandler controlledShutdown) {}

    private static final Logger LOG = LoggerFactory.getLogger(ActiveController.class);

    private final ControllerContext context;
    private final ControllerChannelManager channelManager;
    private final RequestBatchSender batchSender;
    private final ElectionSettings electionSettings;
    private final LogEndQuery logEndQuery;
    private final PartitionLeaders leaders;
    private final Handovers handovers;
    private final ImpairedBrokerTracker impairedBrokers;
    private final BrokerMembership membership;
    private final TopicTracker topics;
    private final TopicDeletion deletion;
    private final LogDirFailures logDirFailures;
    private final Reassignments reassignments;
    private final ReassignmentZnode reassignmentZnode;
    private final ProvisionalAssignments provisionalAssignments;
    private final PreferredLeaderElections preferredElections;
    private final HealingHooks healing;
    private final Handlers handlers;
    private final CompletableFuture<Subscription> configWatch = new CompletableFuture<>();
    private volatile boolean loaded;

    ActiveController(ActiveControllerContext given, ControllerEpoch controllerEpoch, Consumer<Throwable> onFault) {
        ControllerConfig config = given.config();
        var events = new ControllerEventQueue(given.lane(), given.scheduler(), this::sendRequestBatch, onFault);
        var watchdog = new WriteWatchdog(given.registry(), given.scheduler(), events, onFault);
        var writer = BatchWriter.fenced(given.registry(), controllerEpoch.epochNodeVersion())
                .observedBy(watchdog::watch);
        context = new ControllerContext(
                config,
                controllerEpoch.epoch(),
                given.registry(),
                writer,
                events,
                new ClusterState(events),
                new BrokerRequestBatch(events),
                given.elections());
        String listener = config.controlPlaneListener().orElse(config.interBrokerListener());
        channelManager =
                new ControllerChannelManager(given.channels(), listener, given.scheduler(), given.lane(), events);
        batchSender = new RequestBatchSender(
                config.brokerId(),
                controllerEpoch.epoch(),
                config.interBrokerListener(),
                context.cluster(),
                channelManager,
                new ReplyListener());
        electionSettings = new ElectionSettings(context);
        leaders = new PartitionLeaders(context, electionSettings, channelManager, batchSender::preview);
        handovers = new Handovers(context, leaders, given.handovers());
        impairedBrokers = new ImpairedBrokerTracker(context, handovers);
        logEndQuery = new LogEndQuery(context, channelManager, leaders::settle);
        membership = new BrokerMembership(context, channelManager, leaders);
        topics = new TopicTracker(context, leaders, channelManager, given.random());
        deletion = new TopicDeletion(context, topics);
        logDirFailures = new LogDirFailures(context, leaders);
        reassignments = new Reassignments(context, leaders);
        reassignmentZnode = new ReassignmentZnode(context, reassignments);
        provisionalAssignments = new ProvisionalAssignments(context, reassignments);
        healing = new HealingHooks(context, reassignments);
        preferredElections = new PreferredLeaderElections(context, leaders);
        var planner = new TopicPlanner(config, given.topicConfigs(), given.random());
        handlers = new Handlers(
                new CreateTopicsHandler(context, planner, given.topicConfigs(), topics, channelManager),
                new CreatePartitionsHandler(context, given.topicConfigs(), topics, channelManager, given.random()),
                new DeleteTopicsHandler(context, deletion, channelManager),
                new ElectLeadersHandler(context, leaders, channelManager),
                new AlterReassignmentsHandler(context, reassignments, reassignmentZnode, channelManager),
                new ListReassignmentsHandler(context, channelManager),
                new AlterPartitionHandler(context, membership, leaders, handovers),
                new AllocateProducerIdsHandler(context, membership),
                new ControlledShutdownHandler(context, membership, leaders, channelManager));
    }

    Handlers handlers() {
        return handlers;
    }

    HealingHooks healing() {
        return healing;
    }

    boolean isLoaded() {
        return loaded;
    }

    int queuedEvents() {
        return context.events().size();
    }

    CompletionStage<List<ImpairedReplica>> impairedReplicas() {
        return context.events().submit(() -> {
            List<ImpairedReplica> impaired = new ArrayList<>();
            for (ControlledPartition partition : context.cluster().partitions()) {
                ReplicaImpairments impairments = context.cluster().impairments(partition);
                for (int broker : partition.isDeleting() ? List.<Integer>of() : partition.replicas()) {
                    impairments.of(broker).stream()
                            .sorted()
                            .forEach(reason -> impaired.add(new ImpairedReplica(partition.id(), broker, reason)));
                }
            }
            return completedFuture(impaired);
        });
    }

    void begin() {
        context.events().submit(this::load);
    }

    void end() {
        context.events().end(this::release);
    }

    private void release() {
        channelManager.closeAll();
        // ZooKeeper's client keeps the watches, and through them this controller, until their nodes change.
        context.cluster().forgetTopics();
        context.requestBatch().clear();
        configWatch.thenAccept(Subscription::cancel);
    }

    // One event, so that each broker hears the whole, repaired state at once.
    private CompletionStage<Void> load() {
        ControllerEventQueue events = context.events();
        return electionSettings
                .watch(leaders::settle)
                .thenAccept(configWatch::complete)
                .thenComposeAsync(
                        done -> new ClusterStore(context.registry()).createKafkaFeatures(context.writer()), events)
                .thenCombine(healing.refresh(), (created, read) -> null)
                .thenCombine(impairedBrokers.load(), (others, read) -> null)
                .thenComposeAsync(done -> membership.refresh(), events)
                .thenComposeAsync(done -> topics.discover(), events)
                .thenComposeAsync(found -> deletion.refresh(), events)
                .thenComposeAsync(done -> leaders.load(), events)
                .thenComposeAsync(done -> reassignments.resume(), events)
                .thenComposeAsync(done -> reassignmentZnode.refresh(), events)
                .thenComposeAsync(done -> preferredElections.start(), events)
                .thenComposeAsync(done -> logDirFailures.takeNotices(), events)
                .thenRunAsync(this::onLoaded, events);
    }

    private void onLoaded() {
        context.events().checkOwner();
        loaded = true;
        LOG.info(
                "The controller has loaded {} brokers and {} topics",
                context.cluster().brokers().size(),
                context.cluster().topics().size());
    }

    private void sendRequestBatch() {
        handovers.notice(context.requestBatch().metadata());
        reassignments.notice(context.requestBatch().metadata());
        reassignmentZnode.notice(context.requestBatch().metadata());
        provisionalAssignments.notice(context.requestBatch().metadata());
        List<ControlledPartition> changed = List.copyOf(context.requestBatch().metadata());
        batchSender.send(context.requestBatch());
        logEndQuery.notice(changed);
    }

    private final class ReplyListener implements RequestBatchSender.Listener {
        @Override
        public void onLeaderAndIsrResponse(LiveBroker broker, LeaderAndIsrResponse reply) {
            context.events().submit(() -> logDirFailures.onReply(broker, reply));
        }

        @Override
        public void onStopReplicaResponse(
                LiveBroker broker, List<ControlledPartition> asked, StopReplicaResponse reply) {
            context.events().submit(() -> deletion.onReply(broker, asked, reply));
        }
    }
}
