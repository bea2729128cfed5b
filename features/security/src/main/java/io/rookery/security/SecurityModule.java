package io.rookery.security;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.access.AccessControl;
import io.rookery.security.acl.AclRoutes;
import io.rookery.security.acl.AclAuthorizer;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Gatekeeper;
import io.rookery.broker.router.Router;
import io.rookery.security.audit.AuditLog;
import io.rookery.security.audit.ChangeAudit;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.security.quota.ClientQuotaManager;
import io.rookery.security.quota.QuotaWindows;
import io.rookery.settings.AccessSettings;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.network.Peer;
import io.rookery.network.Session;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.Registry;
import io.rookery.registry.acls.AclStore;
import io.rookery.registry.configs.NoticePurger;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.runtime.Environment;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** What stands between a connection and the handlers: ACLs, quotas, and the audit of changes. */
public final class SecurityModule {
    private final Registry registry;
    private final Environment environment;
    private final AuditLog audit;
    private final Optional<AclAuthorizer> authorizer;
    private final Optional<Gatekeeper> gatekeeper;
    private final ClientQuotaManager quotas;

    public SecurityModule(BrokerSettings settings, Registry registry, MetadataCache metadata, Environment environment) {
        this.registry = registry;
        this.environment = environment;
        audit = new AuditLog(environment.scheduler());
        var policy = new AclAuthorizer.Policy(
                Set.copyOf(settings.get(AccessSettings.SUPER_USERS)), settings.get(AccessSettings.ALLOW_WITHOUT_ACLS));
        authorizer = settings.get(AccessSettings.AUTHORIZER)
                ? Optional.of(new AclAuthorizer(
                        policy, new AclStore(registry), environment.scheduler().workers()))
                : Optional.empty();
        gatekeeper = authorizer.map(
                acls -> new AccessControl(acls, audit, metadata, settings.get(ClusterSettings.AUTO_CREATE_TOPICS)));
        var windows = new QuotaWindows(
                settings.get(AccessSettings.QUOTA_WINDOWS), settings.get(AccessSettings.QUOTA_WINDOW_SECONDS) * 1000L);
        quotas = new ClientQuotaManager(windows, new QuotaStore(registry), environment);
    }

    public AuditLog audit() {
        return audit;
    }

    /** A router that is guarded and audited, and serves the APIs for ACLs and quotas. */
    public Router newRouter(FeatureState features, Supplier<Session> producePipelines) {
        var router = new Router(features, producePipelines, gatekeeper, new ChangeAudit(audit));
        authorizer.ifPresentOrElse(
                acls -> AclRoutes.addTo(router, acls, environment.scheduler().workers()),
                () -> AclRoutes.addDisabledTo(router));
        quotas.addTo(router);
        return router;
    }

    /** No request may be served before the stage completes. */
    public CompletionStage<Void> start() {
        return authorizer.map(this::load).orElse(completedFuture(null)).thenCompose(loaded -> quotas.start());
    }

    /** The right to describe the cluster, which in Kafka's protocol also lists every group and every log. */
    public boolean mayLookOverHttp(Peer peer, String user) {
        Principal principal = Principal.user(user);
        boolean allowed = authorizer
                .map(acls -> acls.grants(principal, peer.host())
                        .holds(AclOperation.DESCRIBE, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME))
                .orElse(true);
        if (!allowed) {
            audit.deniedOverHttp(peer, principal);
        }
        return allowed;
    }

    /** The same session, held to its client's quotas. */
    public Session meter(Session session) {
        return quotas.meter(session);
    }

    private CompletionStage<Void> load(AclAuthorizer acls) {
        for (String folder : AclStore.NOTICE_FOLDERS) {
            new NoticePurger(registry, environment.clock(), folder).start(environment.scheduler());
        }
        return acls.start();
    }
}
