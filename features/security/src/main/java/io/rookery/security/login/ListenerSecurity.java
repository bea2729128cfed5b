package io.rookery.security.login;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.plugin.LoginPlugins;
import io.rookery.network.ClientSecurity;
import io.rookery.network.ServerSecurity;
import io.rookery.network.WebClient;
import io.rookery.network.sasl.Scram;
import io.rookery.protocol.Endpoint;
import io.rookery.registry.Registry;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.StartupException;
import io.rookery.security.audit.AuditLog;
import io.rookery.security.oauth.OAuthContext;
import io.rookery.security.token.DelegationTokens;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ListenerSecurityKeys;
import io.rookery.settings.LoginSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.TlsSettings;
import io.rookery.settings.principal.UserRules;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The TLS and the logins of a broker's listeners, for the connections that it accepts and for those that it opens. */
public final class ListenerSecurity {
    private record Link(
            ListenerSettings settings,
            ListenerSecurityKeys keys,
            Optional<Certificates> certificates,
            Optional<ListenerLogins> logins) {
        static Link of(
                ListenerSettings listener,
                Disk disk,
                ScramDirectory users,
                Optional<DelegationTokens> tokens,
                RandomGenerator random) {
            return new Link(
                    listener,
                    listener.broker().securityOf(listener.endpoint()),
                    listener.hasTls() ? Optional.of(new Certificates(listener, disk)) : Optional.empty(),
                    listener.hasLogins()
                            ? Optional.of(new ListenerLogins(listener, disk, users, tokens, random))
                            : Optional.empty());
        }

        void close() {
            logins.ifPresent(ListenerLogins::close);
        }
    }

    private final Map<String, Link> links = new ConcurrentSkipListMap<>();
    private final SettingsInForce inForce;
    private final Disk disk;
    private final Environment environment;
    private final ScramDirectory directory;
    private final Optional<DelegationTokens> delegationTokens;
    private final OAuthContext oauth;
    private final LoginPlugins plugins;
    private @Nullable CompletionStage<?> usersLoaded;
    private boolean followsStores;

    private ListenerSecurity(
            SettingsInForce inForce,
            Disk disk,
            WebClient web,
            Registry registry,
            Environment environment,
            LoginPlugins plugins) {
        this.plugins = plugins;
        this.inForce = inForce;
        this.disk = disk;
        this.environment = environment;
        directory = new ScramDirectory(registry);
        delegationTokens = DelegationTokens.of(inForce.current(), registry, environment);
        oauth = new OAuthContext(environment, disk, web, new LongAdder());
    }

    /** Fails with a {@link StartupException} unless every listener that the broker needs can be secured as its settings ask. */
    public static CompletionStage<ListenerSecurity> load(
            SettingsInForce inForce,
            Disk disk,
            WebClient web,
            Registry registry,
            Environment environment,
            LoginPlugins plugins) {
        var security = new ListenerSecurity(inForce, disk, web, registry, environment, plugins);
        BrokerSettings settings = inForce.current();
        CompletionStage<Void> secured = completedFuture(null);
        for (Endpoint endpoint : settings.listeners()) {
            if (settings.isRequired(endpoint)) {
                secured = secured.thenCompose(done -> security.secure(settings, endpoint));
            }
        }
        return secured.thenApply(done -> security);
    }

    /** Reads the stores and the JAAS texts as a start would, and throws a {@link StartupException} if it cannot. */
    public static void inspect(BrokerSettings settings, Disk disk, Registry registry, RandomGenerator random) {
        for (Endpoint endpoint : settings.listeners()) {
            Link.of(
                    new ListenerSettings(settings, endpoint),
                    disk,
                    new ScramDirectory(registry),
                    Optional.empty(),
                    random);
        }
    }

    /** Makes the listener ready to accept as these settings ask, or fails with a {@link StartupException}. */
    public CompletionStage<Void> secure(BrokerSettings settings, Endpoint endpoint) {
        if (isSecured(settings, endpoint)) {
            return completedFuture(null);
        }
        Executor workers = environment.scheduler().diskWorkers();
        return CompletableFuture.supplyAsync(() -> newLink(settings, endpoint), workers)
                .thenCompose(link -> loadUsers(link)
                        .thenCompose(loaded -> link.logins()
                                .<CompletionStage<?>>map(logins -> logins.start(oauth, plugins))
                                .orElse(completedFuture(null)))
                        .thenRunAsync(
                                () -> {
                                    link.logins().ifPresent(ListenerLogins::requireOwnLogin);
                                    Optional.ofNullable(links.put(endpoint.listener(), link))
                                            .ifPresent(Link::close);
                                    link.certificates().ifPresent(any -> followStores());
                                },
                                workers)
                        .whenComplete((secured, failure) -> {
                            if (failure != null) {
                                link.close();
                            }
                        }));
    }

    /** Empty on a broker without their secret. They must be started before a listener accepts. */
    public Optional<DelegationTokens> delegationTokens() {
        return delegationTokens;
    }

    /** The failed attempts to get an issuer's keys or this broker's token. */
    public long failedOAuthFetches() {
        return oauth.failedFetches().sum();
    }

    /** Whether the listener's TLS and logins are those that these settings ask for. */
    public boolean isSecured(BrokerSettings settings, Endpoint endpoint) {
        Link link = links.get(endpoint.listener());
        return link != null && link.keys().actsAs(settings.securityOf(endpoint));
    }

    /** For a listener that has closed. A later one of its name starts afresh. */
    public void forget(String listener) {
        // The broker still connects to the others with these.
        if (!inForce.current().joinsBrokers(listener)) {
            Optional.ofNullable(links.remove(listener)).ifPresent(Link::close);
        }
    }

    public ServerSecurity serverSecurity(String listener, AuditLog audit) {
        Link link = requireNonNull(links.get(listener));
        if (link.certificates().isEmpty() && link.logins().isEmpty()) {
            return ServerSecurity.NONE;
        }
        UserRules rules = link.settings().get(TlsSettings.MAPPING_RULES);
        return new ServerSecurity(
                link.certificates().map(certificates -> new ServerSecurity.Tls(certificates::server, rules::userFor)),
                link.logins().map(ListenerLogins::server),
                link.settings().get(LoginSettings.TIMEOUT_MS),
                (peer, mechanism, failure) ->
                        audit.loginFailed(peer, mechanism, failure.user(), String.valueOf(failure.getMessage())));
    }

    /** Empty unless the listener is secured, and with TLS. */
    public Optional<HttpCredentials> httpCredentials(String listener) {
        return Optional.ofNullable(links.get(listener))
                .flatMap(link -> link.certificates()
                        .map(certificates -> new HttpCredentials(
                                certificates::server,
                                link.settings().get(TlsSettings.MAPPING_RULES)::userFor,
                                link.logins().map(logins -> logins::accepts),
                                link.logins().flatMap(ListenerLogins::tokenValidator),
                                link.settings().get(LoginSettings.FAILURE_DELAY_MS))));
    }

    /** For the inter-broker or the control-plane listener of any broker. */
    public ClientSecurity clientSecurity(String listener) {
        Link link = requireNonNull(links.get(listener));
        return new ClientSecurity(
                link.certificates()
                        .map(first -> () -> requireNonNull(links.get(listener))
                                .certificates()
                                .orElse(first)
                                .client()),
                link.logins().flatMap(ListenerLogins::client));
    }

    /** Throws a {@link StartupException} unless the running broker could secure its listeners so. It reads files. */
    public void check(BrokerSettings proposed) {
        plugins.requireLoadable(proposed);
        for (Endpoint endpoint : proposed.listeners()) {
            Link link = links.get(endpoint.listener());
            if (link != null) {
                link.certificates().ifPresent(certificates -> certificates.check(proposed));
            }
            if (!isSecured(proposed, endpoint)) {
                newLink(proposed, endpoint).logins().ifPresent(ListenerLogins::requireOwnLogin);
            }
        }
    }

    private Link newLink(BrokerSettings settings, Endpoint endpoint) {
        return Link.of(
                new ListenerSettings(settings, endpoint), disk, directory, delegationTokens, environment.random());
    }

    private synchronized CompletionStage<?> loadUsers(Link link) {
        boolean hasScram = link.logins().stream()
                .flatMap(logins -> logins.server().offers().keySet().stream())
                .anyMatch(mechanism -> Scram.of(mechanism).isPresent());
        if (!hasScram) {
            return completedFuture(null);
        }
        if (usersLoaded == null || usersLoaded.toCompletableFuture().isCompletedExceptionally()) {
            usersLoaded = directory.start(environment.random());
        }
        return usersLoaded;
    }

    /** From the first listener with TLS until the scheduler closes. */
    private synchronized void followStores() {
        if (!followsStores) {
            followsStores = true;
            Scheduler scheduler = environment.scheduler();
            scheduler.every(
                    inForce.current().get(TlsSettings.RELOAD_INTERVAL_MS),
                    scheduler.diskWorkers(),
                    this::refreshStores);
            inForce.onChange(changed -> scheduler.diskWorkers().execute(this::refreshStores));
        }
    }

    private void refreshStores() {
        links.values().forEach(link -> link.certificates().ifPresent(each -> each.refresh(inForce::current)));
    }
}
