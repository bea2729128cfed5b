package io.rookery.broker.security;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.audit.AuditLog;
import io.rookery.broker.settings.BrokerSettings;
import io.rookery.broker.settings.LoginSettings;
import io.rookery.broker.settings.SettingsInForce;
import io.rookery.broker.settings.TlsSettings;
import io.rookery.network.ClientSecurity;
import io.rookery.network.ServerSecurity;
import io.rookery.network.naming.UserRules;
import io.rookery.network.sasl.Scram;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.Registry;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.StartupException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The TLS and the logins of a broker's listeners, for the connections that it accepts and for those that it opens. */
public final class LinkSecurity {
    private record Link(
            ListenerSettings settings, Optional<Certificates> certificates, Optional<ListenerLogins> logins) {
        static Link of(ListenerSettings listener, Disk disk, ScramDirectory users, RandomGenerator random) {
            return new Link(
                    listener,
                    listener.hasTls() ? Optional.of(new Certificates(listener, disk)) : Optional.empty(),
                    listener.hasLogins()
                            ? Optional.of(new ListenerLogins(listener, disk, users, random))
                            : Optional.empty());
        }
    }

    private final Map<String, Link> links = new LinkedHashMap<>();
    private final SettingsInForce inForce;
    private final Environment environment;
    private final ScramDirectory directory;

    private LinkSecurity(SettingsInForce inForce, Disk disk, Registry registry, Environment environment) {
        this.inForce = inForce;
        this.environment = environment;
        directory = new ScramDirectory(registry);
        for (Endpoint endpoint : inForce.current().listeners()) {
            var listener = new ListenerSettings(inForce.current(), endpoint);
            links.put(listener.name(), Link.of(listener, disk, directory, environment.random()));
        }
    }

    /** Fails with a {@link StartupException} unless every listener can be secured as its settings ask. */
    public static CompletionStage<LinkSecurity> load(
            SettingsInForce inForce, Disk disk, Registry registry, Environment environment) {
        Executor workers = environment.scheduler().diskWorkers();
        return CompletableFuture.supplyAsync(() -> new LinkSecurity(inForce, disk, registry, environment), workers)
                .thenCompose(security -> security.loadUsers()
                        .thenApplyAsync(
                                loaded -> {
                                    security.logins().forEach(ListenerLogins::requireOwnLogin);
                                    return security;
                                },
                                workers));
    }

    /** Reads the stores and the JAAS texts as a start would, and throws a {@link StartupException} if it cannot. */
    public static void inspect(BrokerSettings settings, Disk disk, Registry registry, RandomGenerator random) {
        for (Endpoint endpoint : settings.listeners()) {
            Link.of(new ListenerSettings(settings, endpoint), disk, new ScramDirectory(registry), random);
        }
    }

    /** Follows the key stores and trust stores until the scheduler closes. */
    public void start() {
        if (certificates().findAny().isPresent()) {
            Scheduler scheduler = environment.scheduler();
            Runnable refresh = () -> certificates().forEach(each -> each.refresh(inForce::current));
            scheduler.every(inForce.current().get(TlsSettings.RELOAD_INTERVAL_MS), scheduler.diskWorkers(), refresh);
            inForce.onChange(changed -> scheduler.diskWorkers().execute(refresh));
        }
    }

    public ServerSecurity toAccept(String listener, AuditLog audit) {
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

    /** The listener must have TLS. */
    public BorrowedLogins toBorrow(String listener) {
        Link link = requireNonNull(links.get(listener));
        return new BorrowedLogins(
                link.certificates().orElseThrow()::server,
                link.settings().get(TlsSettings.MAPPING_RULES)::userFor,
                link.logins().map(logins -> logins::accepts),
                link.settings().get(LoginSettings.FAILURE_DELAY_MS));
    }

    /** For the inter-broker or the control-plane listener of any broker. */
    public ClientSecurity toDial(String listener) {
        Link link = requireNonNull(links.get(listener));
        return new ClientSecurity(
                link.certificates().map(certificates -> certificates::client),
                link.logins().flatMap(ListenerLogins::client));
    }

    /** Throws an {@link ApiException} unless the running broker could take on the stores that these settings name. It reads files. */
    public void check(BrokerSettings proposed) {
        try {
            certificates().forEach(each -> each.check(proposed));
        } catch (StartupException refused) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, String.valueOf(refused.getMessage()));
        }
    }

    private CompletionStage<?> loadUsers() {
        boolean hasScram = logins().flatMap(logins -> logins.server().offers().keySet().stream())
                .anyMatch(mechanism -> Scram.of(mechanism).isPresent());
        return hasScram ? directory.start(environment.random()) : completedFuture(null);
    }

    private Stream<Certificates> certificates() {
        return links.values().stream().flatMap(link -> link.certificates().stream());
    }

    private Stream<ListenerLogins> logins() {
        return links.values().stream().flatMap(link -> link.logins().stream());
    }
}
