package io.rookery.plugins;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.plugin.ConfigPolicy;
import io.rookery.api.plugin.CreationPolicy;
import io.rookery.api.plugin.PluginAuthorizer;
import io.rookery.api.plugin.QuotaCallback;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.plugins.host.PluginHost;
import io.rookery.plugins.kafka.AuthorizerAdapter;
import io.rookery.plugins.kafka.ConfigPolicyAdapter;
import io.rookery.plugins.kafka.CreationPolicyAdapter;
import io.rookery.plugins.kafka.PluginInstances;
import io.rookery.plugins.kafka.PrincipalBuilderAdapter;
import io.rookery.plugins.kafka.QuotaCallbackAdapter;
import io.rookery.plugins.kafka.ReporterAdapter;
import io.rookery.plugins.session.IdentifyingSession;
import io.rookery.protocol.Endpoint;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.NamedPlugin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's plug-ins, but for those of its logins, which are set up earlier. Without any, it does nothing. */
public final class PluginModule implements BrokerModule {
    private static final Logger LOG = LoggerFactory.getLogger(PluginModule.class);

    private final BrokerContext context;
    private final PluginHost host;
    private final Optional<AuthorizerAdapter> authorizer;
    private final Optional<CreationPolicyAdapter> creationPolicy;
    private final Optional<ConfigPolicyAdapter> configPolicy;
    private final Optional<QuotaCallbackAdapter> quotas;
    private Consumer<MetricSink> metrics = sink -> {};
    private @Nullable PluginInstances instances;
    private @Nullable ReporterAdapter reporters;
    private volatile @Nullable PrincipalBuilderAdapter principals;

    /** The endpoints are the advertised ones, with the ports that were bound. */
    public PluginModule(BrokerContext context, PluginHost host, Supplier<List<Endpoint>> endpoints) {
        this.context = context;
        this.host = host;
        authorizer =
                named(NamedPlugin.Kind.AUTHORIZER).map(plugin -> new AuthorizerAdapter(plugin, instances(), endpoints));
        creationPolicy = named(NamedPlugin.Kind.CREATE_TOPIC_POLICY)
                .map(plugin -> new CreationPolicyAdapter(plugin, instances()));
        configPolicy =
                named(NamedPlugin.Kind.ALTER_CONFIG_POLICY).map(plugin -> new ConfigPolicyAdapter(plugin, instances()));
        quotas = named(NamedPlugin.Kind.QUOTA_CALLBACK).map(plugin -> new QuotaCallbackAdapter(plugin, instances()));
    }

    public Optional<PluginAuthorizer> authorizer() {
        return authorizer.map(adapter -> adapter);
    }

    public Optional<CreationPolicy> creationPolicy() {
        return creationPolicy.map(adapter -> adapter);
    }

    public Optional<ConfigPolicy> configPolicy() {
        return configPolicy.map(adapter -> adapter);
    }

    public Optional<QuotaCallback> quotaCallback() {
        return quotas.map(adapter -> adapter);
    }

    /** Where reporters get the broker's metrics from. Call it before the start. */
    public void takeMetricsFrom(Consumer<MetricSink> source) {
        metrics = source;
    }

    /** The same session, whose requests have the principal and the quotas that plug-ins give them. */
    public Session identify(Session session) {
        PrincipalBuilderAdapter builder = principals;
        if (builder == null && quotas.isEmpty()) {
            return session;
        }
        return new IdentifyingSession(
                session,
                builder == null ? RequestContext::principal : builder::build,
                quotas.map(adapter -> adapter::ask),
                host);
    }

    @Override
    public CompletionStage<?> start() {
        followPrincipalBuilders(context.settings());
        context.settingsInForce().onChange(this::followPrincipalBuilders);
        List<NamedPlugin> plugins = NamedPlugin.allIn(context.settings());
        if (plugins.isEmpty()) {
            return completedFuture(null);
        }
        LOG.info(
                "Broker {} has the plug-ins {}, and leaves these keys to them: {}",
                context.brokerId(),
                plugins,
                context.settings().keysForPlugins().stream().map(Quoting::quote).toList());
        return CompletableFuture.runAsync(
                () -> {
                    Optional.ofNullable(principals).ifPresent(PrincipalBuilderAdapter::tryAll);
                    authorizer.ifPresent(AuthorizerAdapter::start);
                    creationPolicy.ifPresent(CreationPolicyAdapter::start);
                    configPolicy.ifPresent(ConfigPolicyAdapter::start);
                    quotas.ifPresent(QuotaCallbackAdapter::start);
                },
                host.threads(PluginHost.Pool.BROKERS));
    }

    @Override
    public void onRegistered() {
        followReporters(context.settings());
        context.settingsInForce().onChange(this::followReporters);
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        Map<Map<String, String>, Long> failures = new HashMap<>();
        host.failures().forEach((className, count) -> failures.put(Map.of("class", className), count));
        sink.labelledCounters(
                "rookery_plugin_failures", "Calls to a plug-in that ended with an unexpected exception.", failures);
    }

    @Override
    public void close() {
        host.close();
    }

    private Optional<NamedPlugin> named(NamedPlugin.Kind kind) {
        return NamedPlugin.allIn(context.settings(), kind).stream().findFirst();
    }

    // A listener that is added later may have one.
    private synchronized void followPrincipalBuilders(BrokerSettings settings) {
        if (principals == null
                && !NamedPlugin.allIn(settings, NamedPlugin.Kind.PRINCIPAL_BUILDER)
                        .isEmpty()) {
            principals = new PrincipalBuilderAdapter(host, context.settingsInForce());
        }
    }

    private void followReporters(BrokerSettings settings) {
        if (host.isInUse()
                || !NamedPlugin.allIn(settings, NamedPlugin.Kind.METRICS_REPORTER)
                        .isEmpty()) {
            host.threads(PluginHost.Pool.METRICS).execute(this::replaceReporters);
        }
    }

    // A broker is as safe without a reporter, so one that cannot be loaded stops nothing.
    private void replaceReporters() {
        List<NamedPlugin> loadable = new ArrayList<>();
        for (NamedPlugin plugin : NamedPlugin.allIn(context.settings(), NamedPlugin.Kind.METRICS_REPORTER)) {
            try {
                host.classes().load(plugin);
                loadable.add(plugin);
            } catch (StartupException unusable) {
                LOG.warn("Going on without a metrics reporter. {}", unusable.getMessage());
            }
        }
        if (reporters == null && !loadable.isEmpty()) {
            reporters = new ReporterAdapter(instances(), metrics);
        }
        if (reporters != null) {
            reporters.replaceWith(loadable);
        }
    }

    private synchronized PluginInstances instances() {
        if (instances == null) {
            instances = new PluginInstances(host, context);
        }
        return instances;
    }
}
