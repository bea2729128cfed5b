package io.rookery.controller;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.context.ControllerMovedException;
import io.rookery.controller.context.ElectionCounter;
import io.rookery.controller.delivery.ChannelFactory;
import io.rookery.controller.healing.HealingHooks;
import io.rookery.controller.leader.ElectLeadersHandler;
import io.rookery.controller.leader.HandoverHistory;
import io.rookery.controller.membership.AllocateProducerIdsHandler;
import io.rookery.controller.membership.AlterPartitionHandler;
import io.rookery.controller.membership.ControlledShutdownHandler;
import io.rookery.controller.reassignment.AlterReassignmentsHandler;
import io.rookery.controller.reassignment.ListReassignmentsHandler;
import io.rookery.controller.topic.CreatePartitionsHandler;
import io.rookery.controller.topic.CreateTopicsHandler;
import io.rookery.controller.topic.DeleteTopicsHandler;
import io.rookery.controller.topic.TopicConfigRules;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AllocateProducerIdsResponse;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ElectLeadersResponse;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsResponse;
import io.rookery.registry.FencedException;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.RegistryException;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.Waits;
import io.rookery.registry.cluster.ControllerElector;
import io.rookery.registry.cluster.ControllerEpoch;
import io.rookery.runtime.Clock;
import io.rookery.runtime.OwningExecutor;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's part in the controller: it stands for election and, while it is the active controller, runs the cluster. Any
 * thread may call it. A refusal is a response, never a failed stage, and stages complete on the controller's lane.
 */
public final class Controller {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final int CLOSE_WAIT_MILLIS = 2_000;
    private static final int STAND_ASIDE_MILLIS = 2_000;

    private final ActiveControllerContext context;
    private final OwningExecutor lane;
    private final ControllerElector elector;
    private final FaultHistory faults;
    private volatile @Nullable ActiveController active;

    public Controller(
            ControllerConfig config,
            Registry registry,
            Scheduler scheduler,
            Clock clock,
            RandomGenerator random,
            ChannelFactory channels,
            TopicConfigRules topicConfigs) {
        lane = new OwningExecutor(
                "the controller's lane",
                scheduler.lane("controller"),
                violation -> LOG.error("The controller has a bug. Please report it.", violation));
        context = new ActiveControllerContext(
                config,
                registry,
                scheduler,
                lane,
                random,
                channels,
                topicConfigs,
                new ElectionCounter(),
                new HandoverHistory(clock));
        faults = new FaultHistory(clock);
        elector = new ControllerElector(registry, scheduler, lane, clock, config.brokerId(), new ElectionListener());
    }

    /** Call it once the broker is registered. The stage completes when it, or another broker, is the controller. */
    public CompletionStage<Void> start() {
        return onLane(() -> elector.start().thenAccept(started -> {}));
    }

    /** Resigns, so that another broker takes over at once. It waits only briefly for a ZooKeeper that is out of reach. */
    public CompletionStage<Void> close() {
        return Waits.atMost(CLOSE_WAIT_MILLIS, onLane(elector::withdraw), context.scheduler());
    }

    /** If this broker is the controller, it resigns and lets another win the election. */
    public void standAside(String reason) {
        lane.execute(() -> {
            if (active != null) {
                elector.abstain(STAND_ASIDE_MILLIS);
                elector.resign(reason);
            }
        });
    }

    public ControllerCounts counts() {
        ActiveController current = active;
        ElectionCounter elections = context.elections();
        return new ControllerCounts(
                current != null, current == null ? 0 : current.queuedEvents(), elections.all(), elections.unclean());
    }

    public ControllerStatus status() {
        ActiveController current = active;
        return new ControllerStatus(
                elector.holder(), current != null && current.isLoaded(), faults.recent(), faults.count());
    }

    /** Empty unless this broker is the active controller. */
    public Optional<HealingHooks> healing() {
        return Optional.ofNullable(active).map(ActiveController::healing);
    }

    /** Those that this broker has made as controller. */
    public HandoverHistory handovers() {
        return context.handovers();
    }

    /** Empty unless this broker is the controller. */
    public CompletionStage<List<ImpairedReplica>> impairedReplicas() {
        return onLane(() -> active == null ? completedFuture(List.<ImpairedReplica>of()) : active.impairedReplicas())
                .exceptionally(resigned -> List.of());
    }

    public CompletionStage<CreateTopicsResponse> createTopics(CreateTopicsRequest request) {
        return ask(
                current -> current.createTopics().handle(request), error -> CreateTopicsHandler.refuse(request, error));
    }

    public CompletionStage<DeleteTopicsResponse> deleteTopics(DeleteTopicsRequest request, int version) {
        return ask(
                current -> current.deleteTopics().handle(request, version),
                error -> DeleteTopicsHandler.refuse(request, error));
    }

    public CompletionStage<CreatePartitionsResponse> createPartitions(CreatePartitionsRequest request) {
        return ask(
                current -> current.createPartitions().handle(request),
                error -> CreatePartitionsHandler.refuse(request, error));
    }

    /** A broker that is not the controller refuses a request for all partitions with those that it knows of. */
    public CompletionStage<ElectLeadersResponse> electLeaders(
            ElectLeadersRequest request, Supplier<List<TopicPartition>> known) {
        return ask(
                current -> current.electLeaders().handle(request),
                error -> ElectLeadersHandler.refuse(request, known, error));
    }

    public CompletionStage<AlterPartitionReassignmentsResponse> alterReassignments(
            AlterPartitionReassignmentsRequest request) {
        return ask(current -> current.alterReassignments().handle(request), AlterReassignmentsHandler::refuse);
    }

    public CompletionStage<ListPartitionReassignmentsResponse> listReassignments(
            ListPartitionReassignmentsRequest request) {
        return ask(current -> current.listReassignments().handle(request), ListReassignmentsHandler::refuse);
    }

    public CompletionStage<AlterPartitionResponse> alterPartition(AlterPartitionRequest request, int version) {
        return ask(
                current -> current.alterPartition().handle(request, version),
                error -> AlterPartitionHandler.refuse(error.code()));
    }

    public CompletionStage<AllocateProducerIdsResponse> allocateProducerIds(AllocateProducerIdsRequest request) {
        return ask(
                current -> current.allocateProducerIds().handle(request),
                error -> AllocateProducerIdsHandler.refuse(error.code()));
    }

    /** As in Kafka, a broker that is not the controller answers this one with STALE_CONTROLLER_EPOCH. */
    public CompletionStage<ControlledShutdownResponse> controlledShutdown(ControlledShutdownRequest request) {
        return ask(
                current -> current.controlledShutdown().handle(request),
                error -> ControlledShutdownHandler.refuse(ErrorCode.STALE_CONTROLLER_EPOCH));
    }

    private <R> CompletionStage<R> ask(
            Function<ActiveController.Handlers, CompletionStage<R>> handler, Function<ApiError, R> refusal) {
        var notController = new ApiError(
                ErrorCode.NOT_CONTROLLER,
                "Broker %d is not the controller. Refresh the metadata and ask the broker that it names."
                        .formatted(context.config().brokerId()));
        return onLane(() -> Optional.ofNullable(active)
                        .map(ActiveController::handlers)
                        .map(handler)
                        .orElseGet(() -> completedFuture(refusal.apply(notController))))
                .exceptionally(failure -> {
                    if (Stages.cause(failure) instanceof ControllerMovedException) {
                        return refusal.apply(notController);
                    }
                    if (Stages.cause(failure) instanceof TooLargeException tooLarge) {
                        return refusal.apply(new ApiError(ErrorCode.INVALID_REQUEST, tooLarge.getMessage()));
                    }
                    throw new CompletionException(Stages.cause(failure));
                });
    }

    private <T> CompletionStage<T> onLane(Supplier<CompletionStage<T>> work) {
        return CompletableFuture.supplyAsync(work, lane).thenCompose(Function.identity());
    }

    // The picture of the cluster may now be wrong, and the one safe repair is to load it afresh in a new controller
    // epoch.
    private void failed(Throwable fault) {
        lane.checkOwner();
        if (fault instanceof FencedException || fault instanceof RegistryClosedException) {
            elector.resign("ZooKeeper no longer takes its writes");
            return;
        }
        abstainAfter(fault);
        elector.resign("it met a fault");
    }

    // A broker that stood again at once would win again, as it is the first to know that there is no controller.
    private void abstainAfter(Throwable fault) {
        boolean explained = fault instanceof RegistryException;
        String reason = explained ? String.valueOf(fault.getMessage()) : fault.toString();
        long pauseMillis = faults.add(reason);
        LOG.error(
                "The controller cannot go on, and this broker stays out of elections for {} ms: {}",
                pauseMillis,
                reason,
                explained ? null : fault);
        elector.abstain(pauseMillis);
    }

    private final class ElectionListener implements ControllerElector.Listener {
        @Override
        public void elected(ControllerEpoch epoch) {
            lane.checkOwner();
            LOG.info(
                    "Broker {} is the controller, with epoch {}",
                    context.config().brokerId(),
                    epoch.epoch());
            active = new ActiveController(context, epoch, Controller.this::failed);
            active.begin();
        }

        @Override
        public void deposed(String reason) {
            LOG.info(
                    "Broker {} is no longer the controller: {}",
                    context.config().brokerId(),
                    reason);
            requireNonNull(active).end();
            active = null;
        }

        @Override
        public void denied(Throwable fault) {
            abstainAfter(fault);
        }
    }
}
