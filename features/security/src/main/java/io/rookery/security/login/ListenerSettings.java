package io.rookery.security.login;

import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.BuiltInHandler;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.Setting;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The settings as one listener sees them: its own form of a key wins over the general one. */
public record ListenerSettings(BrokerSettings broker, Endpoint endpoint) {
    public String name() {
        return endpoint.listener();
    }

    public boolean hasTls() {
        return endpoint.protocol() == SecurityProtocol.SSL || endpoint.protocol() == SecurityProtocol.SASL_SSL;
    }

    public boolean hasLogins() {
        return endpoint.protocol() == SecurityProtocol.SASL_PLAINTEXT
                || endpoint.protocol() == SecurityProtocol.SASL_SSL;
    }

    /** Whether a plug-in says whom its connections act for. */
    public boolean hasPrincipalBuilder() {
        return NamedPlugin.principalBuilder(broker, name()).isPresent();
    }

    Optional<NamedPlugin> serverPlugin(SaslMechanism mechanism) {
        return NamedPlugin.serverHandler(broker, name(), mechanism);
    }

    Optional<NamedPlugin> ownLoginPlugin(SaslMechanism mechanism) {
        return NamedPlugin.ownLoginHandler(broker, name(), mechanism);
    }

    /** Whether brokers connect to each other through it. */
    boolean joinsBrokers() {
        return broker.joinsBrokers(name());
    }

    public <T> T get(Setting<T> setting) {
        return own(setting).orElseGet(() -> broker.get(setting));
    }

    /** Its form for the mechanism wins over that for the listener. */
    public <T> T get(SaslMechanism mechanism, Setting<T> setting) {
        return own(mechanism, setting).orElseGet(() -> get(setting));
    }

    /** Throws a {@link StartupException} if the handler is another mechanism's. */
    Optional<BuiltInHandler> handler(SaslMechanism mechanism, Setting<Optional<String>> setting) {
        Optional<BuiltInHandler> named =
                own(mechanism, setting).flatMap(Function.identity()).flatMap(BuiltInHandler::named);
        if (named.isPresent() && named.get().mechanism() != mechanism) {
            throw cannotUse(
                    key(mechanism, setting),
                    "it names a handler for %s. Correct or remove it"
                            .formatted(named.get().mechanism()));
        }
        return named;
    }

    <T> Optional<T> own(Setting<T> setting) {
        return broker.forListener(name(), setting);
    }

    <T> Optional<T> own(SaslMechanism mechanism, Setting<T> setting) {
        return broker.forListener(name() + "." + mechanism, setting);
    }

    String key(SaslMechanism mechanism, Setting<?> setting) {
        return ("listener.name." + name() + "." + mechanism + "." + setting.name()).toLowerCase(Locale.ROOT);
    }

    StartupException cannotUse(String what, String reason) {
        return new StartupException("Listener %s cannot use %s: %s.".formatted(name(), what, reason));
    }
}
