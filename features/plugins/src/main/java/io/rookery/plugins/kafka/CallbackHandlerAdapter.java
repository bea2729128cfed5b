package io.rookery.plugins.kafka;

import io.rookery.api.plugin.LoginPlugins;
import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.Jaas;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.plugins.host.PluginHost;
import io.rookery.protocol.Bytes;
import java.io.IOException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.SaslExtensions;
import org.apache.kafka.common.security.auth.SaslExtensionsCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerExtensionsValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.plain.PlainAuthenticateCallback;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.jspecify.annotations.Nullable;

/** Kafka's AuthenticateCallbackHandler. The words of its exceptions are never passed on, since they may hold a credential. */
public final class CallbackHandlerAdapter implements LoginPlugins.CallbackHandler {
    private final PluginHost host;
    private final LoginPlugins.Use use;
    private final AuthenticateCallbackHandler handler;
    private final AutoCloseable closer;

    private CallbackHandlerAdapter(PluginHost host, LoginPlugins.Use use, AuthenticateCallbackHandler handler) {
        this.host = host;
        this.use = use;
        this.handler = handler;
        closer = handler::close;
        host.closeLater(closer);
    }

    public static LoginPlugins.CallbackHandler open(PluginHost host, LoginPlugins.Use use) {
        List<AppConfigurationEntry> entries = use.modules().stream()
                .map(module -> new AppConfigurationEntry(
                        module.name(), AppConfigurationEntry.LoginModuleControlFlag.REQUIRED, module.options()))
                .toList();
        return new CallbackHandlerAdapter(
                host,
                use,
                host.create(
                        use.plugin(),
                        AuthenticateCallbackHandler.class,
                        handler -> handler.configure(
                                KafkaValues.settingsOf(use.settings(), use.listener()),
                                use.mechanism().toString(),
                                entries)));
    }

    @Override
    public Admission check(String user, String password) {
        var verdict = new PlainAuthenticateCallback(password.toCharArray());
        require(user, new NameCallback("username", user), verdict);
        if (!verdict.authenticated()) {
            throw new LoginFailure(user, "the callback handler refuses the user or the password");
        }
        return Admission.of(user);
    }

    @Override
    public Admission validate(String text, Map<String, String> extensions) {
        var verdict = new OAuthBearerValidatorCallback(text);
        require("", verdict);
        OAuthBearerToken token = verdict.token();
        if (token == null) {
            throw new LoginFailure("the callback handler refuses the token");
        }
        String user = token.principalName();
        long lifetimeMillis = token.lifetimeMs() - host.clock().wallMillis();
        var extensionsVerdict = new OAuthBearerExtensionsValidatorCallback(token, new SaslExtensions(extensions));
        offer(user, extensionsVerdict);
        if (user == null || !extensionsVerdict.invalidExtensions().isEmpty()) {
            throw new LoginFailure(
                    Objects.toString(user, ""), "the callback handler names no user, or refuses an extension");
        }
        Map<String, Object> negotiated = new HashMap<>(extensionsVerdict.validatedExtensions());
        negotiated.put(Admission.OAUTH_TOKEN, token);
        return Admission.expiring(user, lifetimeMillis).knowing(negotiated);
    }

    @Override
    public Optional<ScramCredential> scramCredential(String user) {
        var asked = new ScramCredentialCallback();
        require(user, new NameCallback("username", user), asked);
        return Optional.ofNullable(asked.scramCredential())
                .map(found -> new ScramCredential(
                        Bytes.wrap(found.salt()),
                        Bytes.wrap(found.storedKey()),
                        Bytes.wrap(found.serverKey()),
                        found.iterations()));
    }

    @Override
    public AccessToken ownToken() {
        var asked = new OAuthBearerTokenCallback();
        try {
            require("", asked);
        } catch (LoginFailure failure) {
            // Its issuer may only be down, which must not pass for a refusal of this broker.
            throw new CompletionException(new IOException(failure.getMessage(), failure));
        }
        OAuthBearerToken token = asked.token();
        if (token == null) {
            throw new LoginFailure("the callback handler gives no token: " + asked.errorCode());
        }
        var extensions = new SaslExtensionsCallback();
        offer("", extensions);
        return new AccessToken(
                token.value(), token.lifetimeMs(), extensions.extensions().map());
    }

    /** Kafka's login modules put their user and password into the subject, where handlers look for them. */
    @Override
    public LoginPlugins.Credentials ownCredentials() {
        var subject = new Subject();
        for (Jaas.Module module : use.modules()) {
            module.option("username").ifPresent(subject.getPublicCredentials()::add);
            module.option("password").ifPresent(subject.getPrivateCredentials()::add);
        }
        var user = new NameCallback("username");
        var password = new PasswordCallback("password", false);
        try {
            Subject.doAs(subject, (PrivilegedExceptionAction<Boolean>) () -> offer("", user, password));
        } catch (PrivilegedActionException impossible) {
            throw new IllegalStateException(impossible);
        }
        if (user.getName() == null || password.getPassword() == null) {
            throw new LoginFailure("the callback handler gives no user or no password");
        }
        return new LoginPlugins.Credentials(user.getName(), new String(password.getPassword()));
    }

    @Override
    public void close() {
        host.closeNow(closer);
    }

    private void require(String user, Callback... callbacks) {
        if (!offer(user, callbacks)) {
            throw new LoginFailure(user, "the callback handler is not made for " + use.mechanism() + " in this role");
        }
    }

    /** False if the handler does not know the callbacks. */
    private boolean offer(@Nullable String user, Callback... callbacks) {
        try (var unused = host.classes().enter()) {
            handler.handle(callbacks);
            return true;
        } catch (UnsupportedCallbackException unknown) {
            return false;
        } catch (Throwable failure) {
            if (!(failure instanceof AuthenticationException)) {
                host.count(use.plugin());
            }
            throw new LoginFailure(
                    Objects.toString(user, ""),
                    "the callback handler threw " + failure.getClass().getName()
                            + host.classes()
                                    .explain(failure)
                                    .map(reason -> ": " + reason)
                                    .orElse(""));
        }
    }
}
