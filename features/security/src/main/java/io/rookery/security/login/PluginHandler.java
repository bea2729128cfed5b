package io.rookery.security.login;

import static java.util.Objects.requireNonNull;

import io.rookery.api.plugin.LoginPlugins;
import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.PasswordCheck;
import io.rookery.network.sasl.ScramAccounts;
import io.rookery.network.sasl.ServerAuthenticator;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.SaslMechanism;
import io.rookery.security.oauth.AccessTokenRetriever;
import io.rookery.settings.NamedPlugin;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A listener's callback handler that is a plug-in. It is set up when the listener starts, and blocks only its own threads. */
final class PluginHandler {
    private record Opened(LoginPlugins.CallbackHandler handler, Executor threads) {}

    private final LoginPlugins.Use use;
    private volatile @Nullable Opened opened;

    PluginHandler(NamedPlugin plugin, LoginModules modules) {
        ListenerSettings listener = modules.listener();
        if (modules.mechanism() == SaslMechanism.GSSAPI) {
            throw listener.cannotUse(plugin.key(), "Kerberos logins take no callback handler on Rookery. Remove it");
        }
        use = new LoginPlugins.Use(plugin, listener.broker(), listener.name(), modules.mechanism(), modules.modules());
    }

    CompletionStage<Void> start(LoginPlugins plugins) {
        Executor threads = plugins.threads();
        return CompletableFuture.runAsync(() -> opened = new Opened(plugins.open(use), threads), threads);
    }

    void close() {
        Optional.ofNullable(opened).ifPresent(open -> open.threads().execute(open.handler()::close));
    }

    String name() {
        return use.plugin().className();
    }

    PasswordCheck passwords() {
        return (user, password) -> handler().check(user, password);
    }

    AccessTokenValidator tokens() {
        return (token, extensions) -> handler().validate(token, extensions);
    }

    /** The broker's own users only lend their decoys, so that an unknown name fails as late as a wrong password. */
    ScramAccounts accounts(Supplier<ScramAccounts> decoys) {
        return user -> handler()
                .scramCredential(user)
                .map(credential -> new ScramAccounts.Account(credential, Optional.of(Admission.of(user))))
                .orElseGet(
                        () -> new ScramAccounts.Account(decoys.get().find(user).credential(), Optional.empty()));
    }

    AccessTokenRetriever ownTokens() {
        return () -> CompletableFuture.supplyAsync(() -> handler().ownToken(), threads());
    }

    /** A login of the broker's own, with the credentials that the handler gives at that moment. */
    ClientAuthenticator ownLogin(BiFunction<String, String, ClientAuthenticator> mechanism) {
        return new ClientAuthenticator() {
            private volatile @Nullable ClientAuthenticator login;

            @Override
            public CompletionStage<?> prepare() {
                return CompletableFuture.supplyAsync(() -> handler().ownCredentials(), threads())
                        .thenAccept(own -> login = mechanism.apply(own.user(), own.password()));
            }

            @Override
            public Optional<Bytes> next(Bytes challenge) {
                return requireNonNull(login).next(challenge);
            }
        };
    }

    /** Takes the steps off the listener's login threads, which TLS handshakes and the other mechanisms need. */
    ServerAuthenticator offloaded(ServerAuthenticator authenticator) {
        return new ServerAuthenticator() {
            private volatile @Nullable Step step;

            @Override
            public CompletionStage<?> prepare(Bytes token) {
                return authenticator.prepare(token).thenRunAsync(() -> step = authenticator.next(token), threads());
            }

            @Override
            public Step next(Bytes token) {
                return requireNonNull(step);
            }
        };
    }

    private LoginPlugins.CallbackHandler handler() {
        return requireNonNull(opened).handler();
    }

    private Executor threads() {
        return requireNonNull(opened).threads();
    }
}
