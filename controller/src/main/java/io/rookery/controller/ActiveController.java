package io.rookery.controller;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.context.ControllerEventQueue;
import io.rookery.controller.delivery.BrokerRequestBatch;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.delivery.RequestBatchSender;
import io.rookery.controller.leader.ElectLeadersHandler;
import io.rookery.controller.leader.LeaderSettings;
import io.rookery.controller.leader.LogEndQuery;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.leader.PreferredLeaders;
import io.rookery.controller.membership.AllocateProducerIdsHandler;
import io.rookery.controller.membership.AlterPartitionHandler;
import io.rookery.controller.membership.BrokerMembership;
import io.rookery.controller.membership.ControlledShutdownHandler;
import io.rookery.controller.membership.StorageFailures;
import io.rookery.controller.reassignment.AlterReassignmentsHandler;
import io.rookery.controller.reassignment.ListReassignmentsHandler;
import io.rookery.controller.reassignment.ProvisionalAssignments;
import io.rookery.controller.reassignment.ReassignmentNode;
import io.rookery.controller.reassignment.Reassignments;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.Partition;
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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One spell in office. Everything that a controller knows lives here, so leaving office forgets it all. */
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
    private final ControllerChannelManager senders;
    private final RequestBatchSender broadcaster;
    private final LeaderSettings leaderSettings;
    private final LogEndQuery survey;
    private final PartitionLeaders leadership;
    private final BrokerMembership membership;
    private final TopicTracker topics;
    private final TopicDeletion deletion;
    private final StorageFailures storageFailures;
    private final Reassignments reassignments;
    private final ReassignmentNode reassignmentNode;
    private final ProvisionalAssignments provisionalAssignments;
    private final PreferredLeaders preferredLeaders;
    private final Handlers handlers;
    private final CompletableFuture<Subscription> configWatch = new CompletableFuture<>();
    private volatile boolean loaded;

    ActiveController(ControllerDependencies surroundings, ControllerEpoch mandate, Consumer<Throwable> onFault) {
        ControllerConfig config = surroundings.config();
        var events = new ControllerEventQueue(surroundings.lane(), surroundings.scheduler(), this::announce, onFault);
        var watchdog = new WriteWatchdog(surroundings.registry(), surroundings.scheduler(), events, onFault);
        var writer = BatchWriter.fenced(surroundings.registry(), mandate.epochNodeVersion())
                .observedBy(watchdog::watch);
        context = new ControllerContext(
                config,
                mandate.epoch(),
                surroundings.registry(),
                writer,
                events,
                new ClusterState(),
                new BrokerRequestBatch(),
                surroundings.elections());
        String listener = config.controlPlaneListener().orElse(config.interBrokerListener());
        senders = new ControllerChannelManager(
                surroundings.channels(), listener, surroundings.scheduler(), surroundings.lane());
        broadcaster = new RequestBatchSender(
                config.brokerId(),
                mandate.epoch(),
                config.interBrokerListener(),
                context.cluster(),
                senders,
                new Replies());
        leaderSettings = new LeaderSettings(context);
        leadership = new PartitionLeaders(context, leaderSettings, senders);
        survey = new LogEndQuery(context, senders, leadership::settle);
        membership = new BrokerMembership(context, senders, leadership);
        topics = new TopicTracker(context, leadership, senders, surroundings.random());
        deletion = new TopicDeletion(context, topics);
        storageFailures = new StorageFailures(context, leadership);
        reassignments = new Reassignments(context, leadership);
        reassignmentNode = new ReassignmentNode(context, reassignments);
        provisionalAssignments = new ProvisionalAssignments(context, reassignments);
        preferredLeaders = new PreferredLeaders(context, leadership);
        var planner = new TopicPlanner(config, surroundings.topicConfigs(), surroundings.random());
        handlers = new Handlers(
                new CreateTopicsHandler(context, planner, surroundings.topicConfigs(), topics, senders),
                new CreatePartitionsHandler(context, topics, senders, surroundings.random()),
                new DeleteTopicsHandler(context, deletion, senders),
                new ElectLeadersHandler(context, leadership, senders),
                new AlterReassignmentsHandler(context, reassignments, reassignmentNode, senders),
                new ListReassignmentsHandler(context, senders),
                new AlterPartitionHandler(context, membership, leadership),
                new AllocateProducerIdsHandler(context, membership),
                new ControlledShutdownHandler(context, membership, leadership, senders));
    }

    Handlers handlers() {
        return handlers;
    }

    boolean isLoaded() {
        return loaded;
    }

    int queuedEvents() {
        return context.events().size();
    }

    void begin() {
        context.events().submit(this::load);
    }

    void end() {
        context.events().end();
        senders.closeAll();
        // ZooKeeper's client keeps this term's watches, and through them the term, until their nodes change.
        context.cluster().forgetTopics();
        context.news().clear();
        configWatch.thenAccept(Subscription::cancel);
    }

    // One event, so that each broker hears the whole, repaired state at once.
    private CompletionStage<Void> load() {
        ControllerEventQueue events = context.events();
        return leaderSettings
                .watch(leadership::settle)
                .thenAccept(configWatch::complete)
                .thenComposeAsync(
                        done -> new ClusterStore(context.registry()).createKafkaFeatures(context.writer()), events)
                .thenComposeAsync(done -> membership.refresh(), events)
                .thenComposeAsync(done -> topics.discover(), events)
                .thenComposeAsync(found -> deletion.refresh(), events)
                .thenComposeAsync(done -> leadership.load(), events)
                .thenComposeAsync(done -> reassignments.resume(), events)
                .thenComposeAsync(done -> reassignmentNode.refresh(), events)
                .thenComposeAsync(done -> preferredLeaders.start(), events)
                .thenComposeAsync(done -> storageFailures.takeNotices(), events)
                .thenRunAsync(this::onLoaded, events);
    }

    private void onLoaded() {
        loaded = true;
        LOG.info(
                "The controller has loaded {} brokers and {} topics",
                context.cluster().brokers().size(),
                context.cluster().topics().size());
    }

    private void announce() {
        reassignments.notice(context.news().metadata());
        reassignmentNode.notice(context.news().metadata());
        provisionalAssignments.notice(context.news().metadata());
        List<Partition> changed = List.copyOf(context.news().metadata());
        broadcaster.send(context.news());
        survey.notice(changed);
    }

    private final class Replies implements RequestBatchSender.Listener {
        @Override
        public void rolesAnswered(LiveBroker broker, LeaderAndIsrResponse reply) {
            context.events().submit(() -> storageFailures.onReply(broker, reply));
        }

        @Override
        public void deletionsAnswered(LiveBroker broker, List<Partition> asked, StopReplicaResponse reply) {
            context.events().submit(() -> deletion.onReply(broker, asked, reply));
        }
    }
}
