package io.rookery.broker.control;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRules;
import io.rookery.api.plugin.CreationPolicy;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AllocateProducerIdsResponse;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The requests that only the controller answers. Any other broker refuses them. */
public record ControllerModule(
        BrokerContext context, Controller controller, TopicRules rules, Optional<CreationPolicy> policy)
        implements BrokerModule {
    @Override
    public List<Route> routes() {
        return Stream.of(
                        new TopicRoutes(
                                        controller,
                                        new TopicRuleHandlers(controller, rules, policy, context),
                                        context.metadata())
                                .all(),
                        new LeaderRoutes(controller, context.metadata()).all(),
                        fromBrokers())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void onRegistered() {
        controller.start();
    }

    private List<Route> fromBrokers() {
        return List.of(
                Route.of(Api.ALTER_PARTITION, AlterPartitionRequest.class)
                        .needsOnCluster(
                                CLUSTER_ACTION,
                                (request, error) -> new AlterPartitionResponse(0, error.code(), List.of()))
                        .notAudited()
                        .handledBy((caller, request) -> controller.alterPartition(request, caller.version())),
                Route.of(Api.ALLOCATE_PRODUCER_IDS, AllocateProducerIdsRequest.class)
                        .needsOnCluster(
                                CLUSTER_ACTION,
                                (request, error) -> new AllocateProducerIdsResponse(0, error.code(), 0, 0))
                        .notAudited()
                        .handledBy((caller, request) -> controller.allocateProducerIds(request)),
                Route.of(Api.CONTROLLED_SHUTDOWN, ControlledShutdownRequest.class)
                        .needsOnCluster(
                                CLUSTER_ACTION,
                                (request, error) -> new ControlledShutdownResponse(error.code(), List.of()))
                        .notAudited()
                        .handledBy((caller, request) -> controller.controlledShutdown(request)));
    }
}
