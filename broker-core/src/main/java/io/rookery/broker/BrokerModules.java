package io.rookery.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRules;
import io.rookery.api.write.TopicWriterModule;
import io.rookery.broker.consume.FetchModule;
import io.rookery.broker.control.ControllerModule;
import io.rookery.broker.control.ReplicaControlModule;
import io.rookery.broker.metadata.MetadataModule;
import io.rookery.broker.produce.LocalTopicWriter;
import io.rookery.broker.produce.ProduceModule;
import io.rookery.broker.router.Router;
import io.rookery.broker.storage.StorageModule;
import io.rookery.broker.takeover.UpdateFeaturesModule;
import io.rookery.config.ConfigModule;
import io.rookery.config.ListenerCheck;
import io.rookery.config.group.GroupConfigModule;
import io.rookery.console.ConsoleModule;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.prometheus.MetricSamples;
import io.rookery.coordinator.progress.ProgressModule;
import io.rookery.coordinator.route.FindCoordinatorModule;
import io.rookery.coordinator.route.GroupModule;
import io.rookery.coordinator.route.TransactionModule;
import io.rookery.healing.admin.HealingModule;
import io.rookery.healing.balance.LoadModule;
import io.rookery.healing.failure.FailureDetectionModule;
import io.rookery.healing.leader.BusyPartitionsModule;
import io.rookery.healing.leader.HandoverModule;
import io.rookery.healing.scrub.ScrubModule;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.plugins.PluginModule;
import io.rookery.queues.QueueModule;
import io.rookery.queues.SharePartitionModule;
import io.rookery.replication.ReplicaManager;
import io.rookery.routing.RoutingModule;
import io.rookery.routing.route.RouteModule;
import io.rookery.security.SecurityModule;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.telemetry.TelemetryModule;
import io.rookery.tiering.TieringModule;
import io.rookery.tracing.TracingModule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** The modules of a running broker, and the router that serves their APIs. A feature is one line of the list. */
final class BrokerModules {
    private final BrokerContext context;
    private final PluginModule plugins;
    private final SecurityModule security;
    private final ConsoleModule console;
    private final List<BrokerModule> modules;
    private final Router router;

    BrokerModules(
            BrokerCore core,
            ListenerSecurity listenerSecurity,
            ListenerCheck listenerCheck,
            PluginModule plugins,
            Platform platform) {
        context = core.context();
        this.plugins = plugins;
        security = new SecurityModule(
                context, listenerSecurity, core.transport(), plugins.authorizer(), plugins.quotaCallback());
        var groupConfigs = new GroupConfigModule(context);
        var groups = new GroupModule(context, groupConfigs.settings());
        var transactions = new TransactionModule(context, groups);
        var progress = new ProgressModule(context);
        var writer = new TopicWriterModule(
                context, new LocalTopicWriter(context, core.replicas().replicas()));
        var failures = new FailureDetectionModule(context);
        List<BrokerModule> features = List.of(
                plugins,
                security,
                groupConfigs,
                groups,
                new QueueModule(context, groups, progress.store()),
                transactions,
                progress,
                writer,
                new SharePartitionModule(
                        context, core.replicas(), groupConfigs.settings(), progress.store(), writer.writer()),
                failures,
                new HandoverModule(
                        context,
                        core.replicas().replicas(),
                        core.logs(),
                        core.controller(),
                        core.transport(),
                        failures),
                new LoadModule(context, core.logs(), core.replicas().replicas()),
                new BusyPartitionsModule(context, core.replicas().replicas()),
                new ScrubModule(context, core.logs(), core.replicas()),
                new RoutingModule(context, core.replicas()),
                new TieringModule(context, core.replicas(), progress::store, platform.objectStore()),
                new TracingModule(
                        context, core.replicas(), writer.writer(), progress.store(), groups.coordinator()::positionsIn),
                new TelemetryModule(context),
                new RouteModule(context, core.logs(), core.replicas(), progress.store(), writer.writer()),
                new HealingModule(context, core.controller()));
        var topicRules = new TopicRules(
                collect(features, BrokerModule::topicRules),
                context.features(),
                context.scheduler().workers());

        ReplicaManager replicas = core.replicas();
        var metrics = new BrokerMetrics(
                context,
                replicas.replicas(),
                core.controller(),
                core.logs(),
                core.backup().verifier()::trouble,
                features);
        console = new ConsoleModule(metrics, security, core.topics()::minimumIsrs, this::newSession);
        plugins.takeMetricsFrom(sink -> MetricSamples.report(metrics, sink));
        List<BrokerModule> essentials = List.of(
                new ReplicaControlModule(
                        context,
                        core.queue(),
                        replicas,
                        core.logs(),
                        core.topics(),
                        core.backup(),
                        core.registrationCheck()),
                new ControllerModule(context, core.controller(), topicRules, plugins.creationPolicy()),
                new ProduceModule(context, replicas.replicas(), core.registrationCheck(), transactions.checks()),
                new UpdateFeaturesModule(context),
                new FetchModule(context, replicas),
                new StorageModule(context, core.logs(), replicas, metrics::coordination, topicRules),
                new MetadataModule(context, core.missingTopics(groups.topic(), plugins.creationPolicy())),
                new FindCoordinatorModule(context, collect(features, BrokerModule::coordinatorTypes)),
                new ConfigModule(
                        context,
                        core.configRefresher()::start,
                        listenerCheck,
                        platform.logLevels(),
                        topicRules,
                        plugins.configPolicy(),
                        collect(features, BrokerModule::configResourceTypes)),
                console);

        modules = Stream.concat(essentials.stream(), features.stream()).toList();
        router = new Router(
                collect(modules, BrokerModule::routes),
                context.features(),
                security.authorizer(),
                security.audit(),
                (cluster, broker) -> cluster.equals(context.clusterId()) && broker == context.brokerId());
    }

    CompletionStage<?> start() {
        CompletionStage<?> started = completedFuture(null);
        for (BrokerModule module : modules) {
            started = started.thenCompose(previous -> module.start());
        }
        return started;
    }

    void onRegistered() {
        modules.forEach(BrokerModule::onRegistered);
    }

    CompletionStage<?> beforeLeaving() {
        return CompletableFuture.allOf(modules.stream()
                .map(module -> module.beforeLeaving().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    void onLeaving() {
        modules.forEach(BrokerModule::onLeaving);
    }

    /** Call it on the control lane. Afterwards nothing writes to a log. */
    void close() {
        for (int index = modules.size() - 1; index >= 0; index--) {
            modules.get(index).close();
        }
    }

    /** A request is counted, named by any plug-ins, held to its client's quotas, and then routed. */
    Session newSession() {
        return context.counters().requests().watch(plugins.identify(security.meter(router.newSession())));
    }

    ServerSecurity securityOf(String listener) {
        return security.securityOf(listener);
    }

    ConsoleModule console() {
        return console;
    }

    <T extends BrokerModule> T get(Class<T> type) {
        return modules.stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElseThrow();
    }

    private static <T> List<T> collect(List<BrokerModule> modules, Function<BrokerModule, List<T>> part) {
        return modules.stream().map(part).flatMap(List::stream).toList();
    }
}
