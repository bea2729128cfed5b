package io.rookery.plugins.kafka;

import static java.util.Objects.requireNonNull;

import io.rookery.network.LoginDetails;
import io.rookery.network.LoginKind;
import io.rookery.network.RequestContext;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.plugins.host.PluginHost;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.Principal;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.SettingsInForce;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.KafkaPrincipalBuilder;
import org.apache.kafka.common.security.auth.PlaintextAuthenticationContext;
import org.apache.kafka.common.security.auth.SaslAuthenticationContext;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.security.auth.SslAuthenticationContext;
import org.jspecify.annotations.Nullable;

/** Kafka's KafkaPrincipalBuilder. As there, no two connections share an instance, so it need not be thread-safe. */
public final class PrincipalBuilderAdapter {
    private record Typed(BrokerSettings from, Map<String, @Nullable Object> values) {}

    private final PluginHost host;
    private final SettingsInForce settings;
    private final Map<String, Typed> byListener = new ConcurrentHashMap<>();

    public PrincipalBuilderAdapter(PluginHost host, SettingsInForce settings) {
        this.host = host;
        this.settings = settings;
    }

    /** Throws a {@link StartupException} for a builder that cannot be set up, and would refuse every connection. */
    public void tryAll() {
        for (Endpoint listener : settings.current().listeners()) {
            NamedPlugin.principalBuilder(settings.current(), listener.listener())
                    .ifPresent(plugin -> host.attempt(plugin, closing(create(plugin, listener.listener()))));
        }
    }

    /** It blocks, and throws a {@link LoginFailure} if the builder fails. */
    public Principal build(RequestContext call) {
        BrokerSettings current = settings.current();
        String listener = call.peer().listener();
        Optional<NamedPlugin> plugin = NamedPlugin.principalBuilder(current, listener);
        Optional<SecurityProtocol> protocol = KafkaValues.protocolOf(current, listener);
        boolean isHttpVisitor = protocol.isEmpty() && !(call.principal().details() instanceof LoginDetails);
        if (plugin.isEmpty() || isHttpVisitor) {
            return call.principal();
        }
        return host.attempt(plugin.get(), () -> {
                    KafkaPrincipalBuilder builder = create(plugin.get(), listener);
                    try {
                        KafkaPrincipal built = builder.build(contextOf(call, protocol.orElseThrow()));
                        if (call.login() == LoginKind.DELEGATION_TOKEN) {
                            built.tokenAuthenticated(true);
                        }
                        return new Principal(built.getPrincipalType(), built.getName(), built);
                    } finally {
                        host.attempt(plugin.get(), closing(builder));
                    }
                })
                .orElseThrow(() -> new LoginFailure("the principal builder has refused it, or has failed"));
    }

    private KafkaPrincipalBuilder create(NamedPlugin plugin, String listener) {
        return host.create(plugin, KafkaPrincipalBuilder.class, builder -> {
            if (builder instanceof Configurable configurable) {
                configurable.configure(new HashMap<>(settingsOf(listener)));
            }
        });
    }

    private static PluginHost.Call<@Nullable Boolean> closing(KafkaPrincipalBuilder builder) {
        return () -> {
            if (builder instanceof AutoCloseable closeable) {
                closeable.close();
            }
            return true;
        };
    }

    private Map<String, @Nullable Object> settingsOf(String listener) {
        BrokerSettings current = settings.current();
        return byListener
                .compute(
                        listener,
                        (name, known) -> known != null && known.from().equals(current)
                                ? known
                                : new Typed(current, KafkaValues.settingsOf(current, name)))
                .values();
    }

    private AuthenticationContext contextOf(RequestContext call, SecurityProtocol protocol) throws IOException {
        InetAddress address = KafkaValues.addressOf(call.peer());
        String listener = call.peer().listener();
        if (protocol == SecurityProtocol.PLAINTEXT) {
            return new PlaintextAuthenticationContext(address, listener);
        }
        var login = (LoginDetails) requireNonNull(call.principal().details(), "The client has not logged in");
        if (protocol == SecurityProtocol.SSL) {
            return new SslAuthenticationContext(login.tls().orElseThrow(), address, listener);
        }
        Map<String, @Nullable Object> values = settingsOf(listener);
        String scopeKey = "sasl.oauthbearer.scope.claim.name";
        String scopeClaim =
                Objects.toString(values.getOrDefault("oauthbearer." + scopeKey, values.get(scopeKey)), "scope");
        return new SaslAuthenticationContext(
                FinishedLogins.serverOf(call, login.mechanism().orElseThrow(), login.negotiated(), scopeClaim),
                protocol,
                address,
                listener,
                login.tls());
    }
}
