package io.rookery.healing.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.healing.failure.FailureDetectionModule;
import io.rookery.log.manager.LogManager;
import io.rookery.network.Transport;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.EchoRequest;
import io.rookery.protocol.message.EchoResponse;
import io.rookery.replication.replica.Replicas;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Gives up this broker's leaderships when it is slow or cut off, and helps the others to find out whether they are. */
public final class HandoverModule implements BrokerModule {
    private final Controller controller;
    private final PeerCheckResponder responder;
    private final UncopiedWrites uncopied;
    private final Optional<FitnessMonitor> monitor;

    public HandoverModule(
            BrokerContext context,
            Replicas replicas,
            LogManager logs,
            Controller controller,
            Transport transport,
            FailureDetectionModule failures) {
        Executor lane = context.scheduler().lane("handover");
        this.controller = controller;
        responder = new PeerCheckResponder(context, logs, lane);
        uncopied = new UncopiedWrites(context, replicas, lane);
        monitor = context.settings().get(HandoverSettings.ENABLED)
                ? Optional.of(new FitnessMonitor(context, replicas, controller, transport, uncopied, lane))
                : Optional.empty();
        monitor.ifPresent(running -> failures.onIsolation(running::setIsolated));
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.of(Api.ECHO, EchoRequest.class)
                .needsOnCluster(
                        AclOperation.CLUSTER_ACTION,
                        (request, error) ->
                                EchoResponse.builder().errorCode(error.code()).build())
                .notAudited()
                .handledBy((caller, request) -> completedFuture(new EchoResponse(ErrorCode.NONE, request.padding()))));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.counter(
                "rookery_leader_handovers",
                "Leaderships that this broker, as controller, has taken from full, damaged, slow or cut-off replicas.",
                controller.handovers().count());
        sink.counter(
                "rookery_peer_checks",
                "Times that this broker has asked the others whether it is slow or cut off.",
                monitor.map(FitnessMonitor::checks).orElse(0L));
        sink.gauge(
                "rookery_broker_impaired",
                "1 from when this broker is found to be slow or cut off until it has recovered.",
                monitor.filter(FitnessMonitor::isImpaired).isPresent() ? 1 : 0);
    }

    @Override
    public CompletionStage<?> start() {
        return uncopied.load();
    }

    @Override
    public void onRegistered() {
        responder.start();
    }

    @Override
    public void onLeaving() {
        responder.close();
        monitor.ifPresent(FitnessMonitor::close);
    }
}
