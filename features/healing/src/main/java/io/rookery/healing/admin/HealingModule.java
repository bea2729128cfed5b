package io.rookery.healing.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.healing.balance.BalancePolicy;
import io.rookery.healing.loop.HealingJournal;
import io.rookery.healing.loop.HealingLoop;
import io.rookery.healing.loop.HealingPolicy;
import io.rookery.healing.rebuild.RebuildPolicy;
import io.rookery.registry.topics.ReassignmentOwner;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Rebuilds and balances while this broker is the controller, and lets an operator see and steer that. */
public final class HealingModule implements BrokerModule {
    private final List<HealingPolicy> policies;
    private final HealingLoop loop;
    private final List<Route> routes;

    public HealingModule(BrokerContext context, Controller controller) {
        var rebuild = new RebuildPolicy(context, controller);
        policies = List.of(rebuild, new BalancePolicy(context, controller));
        loop = new HealingLoop(context, controller, policies);
        routes = List.of(
                new DescribeHealingHandler(context, controller, loop.journal(), rebuild.losses()).route(),
                new AlterHealingHandler(context, controller, loop).route());
    }

    @Override
    public List<Route> routes() {
        return routes;
    }

    @Override
    public CompletionStage<?> start() {
        loop.start();
        return completedFuture(null);
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        HealingJournal journal = loop.journal();
        sink.gauge(
                "rookery_healing_paused",
                "1 on the controller while an operator has paused rebuilding and balancing.",
                loop.isPaused() ? 1 : 0);
        sink.gauge(
                "rookery_rebuilding_partitions",
                "Partitions whose lost replicas this controller is rebuilding.",
                journal.running(ReassignmentOwner.REBUILD));
        sink.gauge(
                "rookery_rebuild_held_back_partitions",
                "Partitions whose lost replicas are due to be rebuilt, and cannot be.",
                journal.heldBack(ReassignmentOwner.REBUILD));
        sink.counter(
                "rookery_rebuilt_partitions",
                "Partitions whose lost replicas were rebuilt while this broker was the controller.",
                journal.finished(ReassignmentOwner.REBUILD));
        sink.gauge(
                "rookery_balancing_partitions",
                "Partitions that this controller is reassigning to balance the cluster.",
                journal.running(ReassignmentOwner.BALANCE));
        sink.counter(
                "rookery_balanced_partitions",
                "Partitions that were given another leader or replica to balance the cluster while this broker was the controller.",
                journal.finished(ReassignmentOwner.BALANCE));
        policies.forEach(policy -> policy.reportMetrics(sink));
    }

    @Override
    public void onLeaving() {
        loop.close();
    }

    @Override
    public void close() {
        loop.close();
    }
}
