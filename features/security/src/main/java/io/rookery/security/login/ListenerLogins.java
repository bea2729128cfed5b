package io.rookery.security.login;

import static java.util.Objects.requireNonNull;

import io.rookery.network.ClientSecurity;
import io.rookery.network.ServerSecurity;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.Kerberos;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.Plain;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramClientAuthenticator;
import io.rookery.network.sasl.ScramServerAuthenticator;
import io.rookery.network.sasl.ServerAuthenticator;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.SaslMechanism;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.settings.LoginSettings;
import io.rookery.settings.principal.UserRules;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Both ends of SASL on one listener. Making it may read a file and wait for a KDC. */
final class ListenerLogins {
    private final ListenerSettings listener;
    private final ScramDirectory directory;
    private final RandomGenerator random;
    private final Map<SaslMechanism, ServerSecurity.Offer> offers = new EnumMap<>(SaslMechanism.class);
    private final List<BiPredicate<String, String>> passwordChecks = new ArrayList<>();
    private Optional<ClientSecurity.Login> own = Optional.empty();

    ListenerLogins(ListenerSettings listener, Disk disk, ScramDirectory directory, RandomGenerator random) {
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
            Ends ends = ends(modules);
            long sessionMillis = listener.own(mechanism, LoginSettings.MAX_REAUTH_MS)
                    .orElse(listener.get(LoginSettings.MAX_REAUTH_MS));
            ServerSecurity.Deletions deletions = Scram.of(mechanism)
                    .<ServerSecurity.Deletions>map(directory::deletions)
                    .orElse(ServerSecurity.Deletions.NONE);
            offers.put(mechanism, new ServerSecurity.Offer(ends.verifiers(), Math.max(0, sessionMillis), deletions));
            if (listener.joinsBrokers() && mechanism == betweenBrokers) {
                own = Optional.of(new ClientSecurity.Login(
                        mechanism, ends.authenticators().get()));
            }
        }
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

    /** Throws unless this broker could log in to itself. Otherwise it would wait for a controller for ever. */
    void requireOwnLogin() {
        own.filter(login -> login.mechanism() != SaslMechanism.GSSAPI).ifPresent(login -> {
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

    private Ends ends(LoginModules modules) {
        return switch (modules.mechanism()) {
            case GSSAPI -> kerberos(modules);
            case PLAIN -> {
                var users = new Plain(modules.passwords());
                passwordChecks.add(users::accepts);
                yield withPassword(modules, () -> users, Plain::client);
            }
            case SCRAM_SHA_256, SCRAM_SHA_512 -> {
                Scram scram = Scram.of(modules.mechanism()).orElseThrow();
                passwordChecks.add((user, password) -> directory.users(scram).accepts(user, password));
                yield withPassword(
                        modules,
                        () -> new ScramServerAuthenticator(directory.users(scram), random),
                        (user, password) -> new ScramClientAuthenticator(scram, user, password, random));
            }
        };
    }

    private static Ends withPassword(
            LoginModules modules,
            Supplier<ServerAuthenticator> verifiers,
            BiFunction<String, String, ClientAuthenticator> authenticators) {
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
