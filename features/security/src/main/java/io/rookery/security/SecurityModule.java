package io.rookery.security;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.plugin.PluginAuthorizer;
import io.rookery.api.plugin.QuotaCallback;
import io.rookery.api.route.Authorizer;
import io.rookery.api.route.Route;
import io.rookery.network.Peer;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.network.Transport;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.acls.AclStore;
import io.rookery.registry.configs.NoticePurger;
import io.rookery.security.acl.AclAuthorizer;
import io.rookery.security.acl.AclRoutes;
import io.rookery.security.audit.AuditLog;
import io.rookery.security.login.HttpCredentials;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.security.login.LoginRoutes;
import io.rookery.security.quota.ClientQuotaManager;
import io.rookery.security.quota.QuotaWindows;
import io.rookery.security.token.DelegationTokenRoutes;
import io.rookery.security.token.DelegationTokens;
import io.rookery.settings.AccessSettings;
import io.rookery.settings.BrokerSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** What stands between a connection and the handlers: logins, ACLs, quotas and the audit log. */
public final class SecurityModule implements BrokerModule {
    private final BrokerContext context;
    private final ListenerSecurity listeners;
    private final AuditLog audit;
    private final Optional<AclAuthorizer> authorizer;
    private final Optional<PluginAuthorizer> pluginAuthorizer;
    private final ClientQuotaManager quotas;

    public SecurityModule(
            BrokerContext context,
            ListenerSecurity listeners,
            Transport transport,
            Optional<PluginAuthorizer> pluginAuthorizer,
            Optional<QuotaCallback> quotaCallback) {
        this.pluginAuthorizer = pluginAuthorizer;
        this.context = context;
        this.listeners = listeners;
        BrokerSettings settings = context.settings();
        audit = new AuditLog(context.scheduler());
        var policy = new AclAuthorizer.Policy(
                Set.copyOf(settings.get(AccessSettings.SUPER_USERS)), settings.get(AccessSettings.ALLOW_WITHOUT_ACLS));
        authorizer = settings.get(AccessSettings.AUTHORIZER) && pluginAuthorizer.isEmpty()
                ? Optional.of(new AclAuthorizer(
                        policy,
                        new AclStore(context.registry()),
                        context.scheduler().workers()))
                : Optional.empty();
        var windows = new QuotaWindows(
                settings.get(AccessSettings.QUOTA_WINDOWS), settings.get(AccessSettings.QUOTA_WINDOW_SECONDS) * 1000L);
        quotas = new ClientQuotaManager(windows, context, transport, quotaCallback);
    }

    @Override
    public List<Route> routes() {
        Executor workers = context.scheduler().workers();
        return Stream.of(
                        new LoginRoutes(context.registry(), workers).all(),
                        new DelegationTokenRoutes(listeners.delegationTokens(), audit, workers).all(),
                        new AclRoutes(authorizer, pluginAuthorizer, workers).all(),
                        quotas.routes())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public CompletionStage<?> start() {
        return authorizer
                .map(this::load)
                .orElse(completedFuture(null))
                .thenCompose(
                        loaded -> listeners.delegationTokens().map(this::load).orElse(completedFuture(null)))
                .thenCompose(loaded -> quotas.start());
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.gauge(
                "rookery_delegation_tokens",
                "Delegation tokens in the cluster, with the expired ones that are not deleted yet.",
                listeners.delegationTokens().map(DelegationTokens::count).orElse(0));
        sink.counter(
                "rookery_oauth_fetch_failures",
                "Failed attempts to get the OAuth issuer's keys or this broker's own token.",
                listeners.failedOAuthFetches());
    }

    public Optional<Authorizer> authorizer() {
        return authorizer.<Authorizer>map(acls -> acls).or(() -> pluginAuthorizer);
    }

    public AuditLog audit() {
        return audit;
    }

    public ServerSecurity securityOf(String listener) {
        return listeners.serverSecurity(listener, audit);
    }

    /** Empty if the listener cannot log in the visitors of the HTTP listener. */
    public Optional<HttpCredentials> httpCredentials(String listener) {
        return listeners.httpCredentials(listener);
    }

    /** The right to describe the cluster, which in Kafka's protocol also lists every group and every log. */
    public CompletionStage<Boolean> mayDescribeClusterOverHttp(Peer peer, String user) {
        Principal principal = Principal.user(user);
        CompletionStage<Boolean> answer = pluginAuthorizer.isPresent()
                ? pluginAuthorizer.get().mayDescribeCluster(peer, principal)
                : completedFuture(authorizer
                        .map(acls -> acls.rightsOf(principal, peer.host())
                                .holds(AclOperation.DESCRIBE, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME))
                        .orElse(true));
        return answer.thenApply(allowed -> {
            if (!allowed) {
                audit.deniedOverHttp(peer, principal);
            }
            return allowed;
        });
    }

    /** The same session, held to its client's quotas. */
    public Session meter(Session session) {
        return quotas.meter(session);
    }

    private CompletionStage<Void> load(DelegationTokens tokens) {
        return tokens.start(() -> context.metadata().snapshot().liveControllerId() == context.brokerId());
    }

    private CompletionStage<Void> load(AclAuthorizer acls) {
        for (String folder : AclStore.NOTICE_FOLDERS) {
            new NoticePurger(context.registry(), context.environment().clock(), folder).start(context.scheduler());
        }
        return acls.start();
    }
}
