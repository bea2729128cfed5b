package io.rookery.security.login;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.plugin.LoginPlugins;
import io.rookery.network.ClientSecurity;
import io.rookery.network.ServerSecurity;
import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.Kerberos;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.OAuthBearerServerAuthenticator;
import io.rookery.network.sasl.PasswordCheck;
import io.rookery.network.sasl.Plain;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramAccounts;
import io.rookery.network.sasl.ScramClientAuthenticator;
import io.rookery.network.sasl.ScramServerAuthenticator;
import io.rookery.network.sasl.ServerAuthenticator;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.SaslMechanism;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.security.oauth.OAuthContext;
import io.rookery.security.token.DelegationTokens;
import io.rookery.settings.LoginSettings;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.principal.UserRules;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Both ends of SASL on one listener. Making it may read a file and wait for a KDC. */
final class ListenerLogins {
    private final ListenerSettings listener;
    private final Disk disk;
    private final ScramDirectory directory;
    private final Optional<DelegationTokens> delegationTokens;
    private final RandomGenerator random;
    private final Map<SaslMechanism, ServerSecurity.Offer> offers = new EnumMap<>(SaslMechanism.class);
    private final List<BiPredicate<String, String>> passwordChecks = new ArrayList<>();
    private final List<PluginHandler> plugins = new ArrayList<>();
    private Optional<ClientSecurity.Login> own = Optional.empty();
    private Optional<OAuthLogins> oauth = Optional.empty();

    ListenerLogins(
            ListenerSettings listener,
            Disk disk,
            ScramDirectory directory,
            Optional<DelegationTokens> delegationTokens,
            RandomGenerator random) {
        this.disk = disk;
        this.delegationTokens = delegationTokens;
        this.listener = listener;
        this.directory = directory;
        this.random = random;
        List<SaslMechanism> enabled = listener.get(LoginSettings.MECHANISMS);
        if (enabled.isEmpty()) {
            throw listener.cannotUse("SASL", "sasl.enabled.mechanisms is empty. Name at least one");
        }
        SaslMechanism betweenBrokers = listener.get(LoginSettings.INTER_BROKER_MECHANISM);
        if (listener.joinsBrokers() && !enabled.contains(betweenBrokers)) {
            throw listener.cannotUse(
                    betweenBrokers + " between brokers",
                    "it enables only %s. Change sasl.mechanism.inter.broker.protocol or sasl.enabled.mechanisms"
                            .formatted(enabled));
        }
        for (SaslMechanism mechanism : enabled) {
            LoginModules modules = LoginModules.find(listener, mechanism, disk, System.getProperties());
            listener.handler(mechanism, LoginSettings.SERVER_HANDLER);
            listener.handler(mechanism, LoginSettings.LOGIN_HANDLER);
            boolean isOwn = listener.joinsBrokers() && mechanism == betweenBrokers;
            Optional<PluginHandler> serverPlugin =
                    listener.serverPlugin(mechanism).map(named -> add(named, modules));
            Ends ends = ends(
                    modules,
                    isOwn,
                    serverPlugin,
                    listener.ownLoginPlugin(mechanism).map(named -> add(named, modules)));
            Supplier<ServerAuthenticator> verifiers = serverPlugin.isEmpty()
                    ? ends.verifiers()
                    : () -> serverPlugin.get().offloaded(ends.verifiers().get());
            long sessionMillis = listener.get(mechanism, LoginSettings.MAX_REAUTH_MS);
            offers.put(mechanism, new ServerSecurity.Offer(verifiers, Math.max(0, sessionMillis)));
            if (isOwn) {
                own = Optional.of(new ClientSecurity.Login(
                        mechanism, ends.authenticators().get()));
            }
        }
    }

    /** Nobody can log in before this. See {@link OAuthLogins#start}. */
    CompletionStage<?> start(OAuthContext context, LoginPlugins loader) {
        CompletionStage<Void> started = completedFuture(null);
        // One after another, as in Kafka: a library's handlers may share what the first sets up.
        for (PluginHandler plugin : plugins) {
            started = started.thenCompose(earlier -> plugin.start(loader));
        }
        return oauth.isPresent() ? started.thenCompose(ready -> oauth.get().start(context)) : started;
    }

    void close() {
        oauth.ifPresent(OAuthLogins::close);
        plugins.forEach(PluginHandler::close);
    }

    /** Empty unless the listener has OAUTHBEARER. */
    Optional<AccessTokenValidator> tokenValidator() {
        return oauth.map(OAuthLogins::validator);
    }

    ServerSecurity.Logins server() {
        return new ServerSecurity.Logins(
                Map.copyOf(offers),
                listener.get(LoginSettings.MAX_RECEIVE_BYTES),
                listener.get(LoginSettings.FAILURE_DELAY_MS));
    }

    /** Whether any mechanism would take a password that came in the clear. It hashes, so it is not for a loop. */
    boolean accepts(String user, String password) {
        return passwordChecks.stream().anyMatch(check -> check.test(user, password));
    }

    /** Empty unless the listener joins brokers. */
    Optional<ClientSecurity.Login> client() {
        return own;
    }

    /** Throws unless this broker could log in to itself with its password. Otherwise it would wait for a controller for ever. */
    void requireOwnLogin() {
        // A plug-in may ask a server that is only down for a moment.
        own.filter(login -> listener.serverPlugin(login.mechanism()).isEmpty()
                        && listener.ownLoginPlugin(login.mechanism()).isEmpty())
                .filter(login -> login.mechanism() == SaslMechanism.PLAIN
                        || Scram.of(login.mechanism()).isPresent())
                .ifPresent(login -> {
                    ClientAuthenticator client = login.authenticators().apply("");
                    ServerAuthenticator verifier = requireNonNull(offers.get(login.mechanism()))
                            .authenticators()
                            .get();
                    try {
                        Optional<Bytes> token = client.next(Bytes.EMPTY);
                        while (token.isPresent()) {
                            token = verifier.next(token.get()).challenge().flatMap(client::next);
                        }
                    } catch (LoginFailure refused) {
                        String cure = login.mechanism() == SaslMechanism.PLAIN
                                ? "Give the module a user_NAME option with its own username and password"
                                : "Store the password with 'rookery user set NAME --broker-config FILE'";
                        throw listener.cannotUse(
                                "the %s login of %s between brokers"
                                        .formatted(login.mechanism(), Quoting.quote(refused.user())),
                                refused.getMessage() + ". " + cure);
                    }
                });
    }

    /** The authenticators are made only if they are needed, since only then must the module name an account. */
    private record Ends(
            Supplier<ServerAuthenticator> verifiers, Supplier<Function<String, ClientAuthenticator>> authenticators) {}

    private PluginHandler add(NamedPlugin named, LoginModules modules) {
        var plugin = new PluginHandler(named, modules);
        plugins.add(plugin);
        return plugin;
    }

    private Ends ends(
            LoginModules modules,
            boolean isOwn,
            Optional<PluginHandler> serverPlugin,
            Optional<PluginHandler> loginPlugin) {
        return switch (modules.mechanism()) {
            case GSSAPI -> kerberos(modules);
            case OAUTHBEARER -> {
                var logins = new OAuthLogins(
                        new OAuthSetup(listener, modules.oauthOptions(), disk, serverPlugin, loginPlugin), isOwn);
                oauth = Optional.of(logins);
                boolean keepsTokens = listener.hasPrincipalBuilder();
                yield new Ends(
                        () -> new OAuthBearerServerAuthenticator(logins.validator(), keepsTokens),
                        () -> host -> logins.client());
            }
            case PLAIN -> {
                var users = new Plain(serverPlugin
                        .map(PluginHandler::passwords)
                        .orElseGet(() -> PasswordCheck.of(modules.passwords())));
                passwordChecks.add(users::accepts);
                yield withPassword(modules, loginPlugin, () -> users, Plain::client);
            }
            case SCRAM_SHA_256, SCRAM_SHA_512 -> {
                Scram scram = Scram.of(modules.mechanism()).orElseThrow();
                Supplier<ScramAccounts> stored = () -> directory.users(scram);
                Supplier<ScramAccounts> users = serverPlugin.isEmpty()
                        ? stored
                        : () -> serverPlugin.get().accounts(stored);
                passwordChecks.add((user, password) -> accepts(users.get(), scram, user, password));
                ScramAccounts tokens =
                        delegationTokens.map(enabled -> enabled.accounts(scram)).orElse(ListenerLogins::refuseToken);
                yield withPassword(
                        modules,
                        loginPlugin,
                        () -> new ScramServerAuthenticator(scram, users.get(), tokens, random),
                        (user, password) -> new ScramClientAuthenticator(scram, user, password, random));
            }
        };
    }

    private static boolean accepts(ScramAccounts users, Scram scram, String user, String password) {
        try {
            return users.find(user).accepts(scram, password);
        } catch (LoginFailure refused) {
            return false;
        }
    }

    private static ScramAccounts.Account refuseToken(String id) {
        throw new LoginFailure(id, "delegation tokens are off, since delegation.token.secret.key is not set");
    }

    private static Ends withPassword(
            LoginModules modules,
            Optional<PluginHandler> loginPlugin,
            Supplier<ServerAuthenticator> verifiers,
            BiFunction<String, String, ClientAuthenticator> authenticators) {
        if (loginPlugin.isPresent()) {
            return new Ends(verifiers, () -> host -> loginPlugin.get().ownLogin(authenticators));
        }
        return new Ends(verifiers, () -> {
            LoginModules.Account account = modules.account();
            return host -> authenticators.apply(account.user(), account.password());
        });
    }

    private Ends kerberos(LoginModules modules) {
        Map<String, String> options = modules.kerberosOptions();
        try {
            var kerberos = new Kerberos(options);
            UserRules rules = listener.get(LoginSettings.KERBEROS_RULES);
            String service = listener.get(LoginSettings.KERBEROS_SERVICE)
                    .orElse(options.getOrDefault("serviceName", kerberos.service()));
            return new Ends(() -> kerberos.server(rules::userFor), () -> host -> kerberos.client(service, host));
        } catch (LoginFailure refused) {
            throw listener.cannotUse("the Kerberos login in " + modules.origin(), String.valueOf(refused.getMessage()));
        }
    }
}
