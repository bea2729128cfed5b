package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.SaslMechanism;
import java.io.IOException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.kerberos.KerberosKey;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.kerberos.KeyTab;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslServer;
import org.jspecify.annotations.Nullable;

/** A broker's Kerberos identity, and both ends of GSSAPI under it. The JDK does the work, and may wait for the KDC. */
public final class Kerberos {
    public static final String LOGIN_MODULE = "com.sun.security.auth.module.Krb5LoginModule";
    private static final String GSSAPI = SaslMechanism.GSSAPI.toString();
    private static final Pattern SERVICE_PRINCIPAL = Pattern.compile("(?<service>[^/@]+)/(?<host>[^/@]+)@.*");

    private final Map<String, String> options;
    private final Subject acceptor;
    private final Matcher ownName;
    private Subject initiator;

    /** Logs in with the options of the JDK's login module, or throws a {@link LoginFailure}. */
    public Kerberos(Map<String, String> options) {
        this.options = Map.copyOf(options);
        acceptor = logIn();
        initiator = acceptor;
        String name = acceptor.getPrincipals(KerberosPrincipal.class).stream()
                .map(KerberosPrincipal::getName)
                .findFirst()
                .orElse("*");
        ownName = SERVICE_PRINCIPAL.matcher(name);
        if (!ownName.matches()) {
            throw new LoginFailure("its principal is " + name + ", but a broker's must be SERVICE/HOST@REALM");
        }
        if (acceptor.getPrivateCredentials(KeyTab.class).isEmpty()
                && acceptor.getPrivateCredentials(KerberosKey.class).isEmpty()) {
            throw new LoginFailure("it has no key to check tickets with. Set useKeyTab=true and storeKey=true");
        }
    }

    /** The first part of the broker's own principal. */
    public String service() {
        return ownName.group("service");
    }

    /** The function gives the user that a Kerberos principal stands for, if any. */
    public ServerAuthenticator server(Function<String, Optional<String>> users) {
        return new GssAcceptor(users);
    }

    public ClientAuthenticator client(String service, String host) {
        return new GssInitiator(service, host);
    }

    // No thread renews tickets: the first login to need one after its end gets another.
    private synchronized Subject withTicket() {
        if (initiator.getPrivateCredentials(KerberosTicket.class).stream()
                .noneMatch(ticket ->
                        ticket.isCurrent() && ticket.getServer().getName().startsWith("krbtgt/"))) {
            initiator = logIn();
        }
        return initiator;
    }

    private Subject logIn() {
        var configuration = new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {
                    new AppConfigurationEntry(LOGIN_MODULE, LoginModuleControlFlag.REQUIRED, options)
                };
            }
        };
        try {
            var context = new LoginContext("KafkaServer", null, Kerberos::refusePassword, configuration);
            context.login();
            return context.getSubject();
        } catch (LoginException refused) {
            throw new LoginFailure(String.valueOf(refused.getMessage()).strip());
        }
    }

    private static void refusePassword(Callback[] callbacks) throws IOException {
        throw new IOException("The key tab cannot be read, or has no key for the principal");
    }

    private static <T> T as(Subject subject, PrivilegedExceptionAction<T> action) {
        try {
            return Subject.doAs(subject, action);
        } catch (PrivilegedActionException wrapped) {
            Exception failure = wrapped.getException();
            throw new LoginFailure(String.valueOf(
                    Objects.requireNonNullElse(failure.getCause(), failure).getMessage()));
        }
    }

    private final class GssAcceptor implements ServerAuthenticator {
        private final Function<String, Optional<String>> users;
        private @Nullable SaslServer server;

        GssAcceptor(Function<String, Optional<String>> users) {
            this.users = users;
        }

        @Override
        public Step next(Bytes token) {
            return as(acceptor, () -> {
                if (server == null) {
                    server = Sasl.createSaslServer(GSSAPI, service(), ownName.group("host"), null, this::authorize);
                }
                Optional<Bytes> challenge = Optional.ofNullable(server.evaluateResponse(token.toArray()))
                        .map(Bytes::wrap);
                return new Step(
                        challenge,
                        server.isComplete() ? Optional.of(admission(server.getAuthorizationID())) : Optional.empty(),
                        Optional.empty());
            });
        }

        // A client is whom its ticket names, whoever it asks to act as.
        private void authorize(Callback[] callbacks) {
            for (Callback callback : callbacks) {
                if (callback instanceof AuthorizeCallback asked) {
                    asked.setAuthorized(true);
                    asked.setAuthorizedID(asked.getAuthenticationID());
                }
            }
        }

        private Admission admission(String name) {
            return Admission.of(users.apply(name)
                            .orElseThrow(() ->
                                    new LoginFailure(name, "no rule in sasl.kerberos.principal.to.local.rules fits")))
                    .knowing(Map.of(Admission.AUTHORIZATION_ID, name));
        }
    }

    private final class GssInitiator implements ClientAuthenticator {
        private final String service;
        private final String host;
        private @Nullable SaslClient client;

        GssInitiator(String service, String host) {
            this.service = service;
            this.host = host;
        }

        @Override
        public Optional<Bytes> next(Bytes challenge) {
            return as(withTicket(), () -> {
                if (client == null) {
                    client = Sasl.createSaslClient(new String[] {GSSAPI}, null, service, host, null, null);
                }
                return client.isComplete()
                        ? Optional.empty()
                        : Optional.of(Optional.ofNullable(client.evaluateChallenge(challenge.toArray()))
                                .map(Bytes::wrap)
                                .orElse(Bytes.EMPTY));
            });
        }
    }
}
