package io.rookery.plugins.kafka;

import io.netty.util.NetUtil;
import io.rookery.network.LoginKind;
import io.rookery.network.Peer;
import io.rookery.network.RequestContext;
import io.rookery.plugins.host.PluginHost;
import io.rookery.plugins.session.PluginIdentity;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.DataType;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.PluginConfig;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** Turns what the broker has into what Kafka's interfaces take, and their exceptions into errors. */
final class KafkaValues {
    private static final int LONGEST_MESSAGE = 4096;

    private KafkaValues() {}

    /** A principal builder's own object, if there is one. */
    static KafkaPrincipal principalOf(RequestContext call) {
        Principal principal = call.principal();
        Object details =
                principal.details() instanceof PluginIdentity identity ? identity.built() : principal.details();
        return details instanceof KafkaPrincipal built
                ? built
                : new KafkaPrincipal(principal.type(), principal.name(), call.login() == LoginKind.DELEGATION_TOKEN);
    }

    /** It looks no name up. A simulated peer has no address, and gets 0.0.0.0. */
    static InetAddress addressOf(Peer peer) throws UnknownHostException {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(peer.host());
        return address != null ? address : InetAddress.getByAddress(peer.host(), new byte[4]);
    }

    /** Empty for the HTTP listener. */
    static Optional<SecurityProtocol> protocolOf(BrokerSettings settings, String listener) {
        return settings.listeners().stream()
                .filter(endpoint -> endpoint.listener().equals(listener))
                .findFirst()
                .map(endpoint -> SecurityProtocol.valueOf(endpoint.protocol().name()));
    }

    /**
     * What a listener's plug-ins get: the broker's keys as typed values with their defaults, under the listener's own
     * without their prefix, and any other key as its text.
     */
    static Map<String, @Nullable Object> settingsOf(BrokerSettings settings, String listener) {
        Map<String, PluginConfig.Declared> declared = PluginConfig.declared();
        Map<String, String> originals = PluginConfig.originals(settings);
        Map<String, @Nullable Object> values = new HashMap<>(originals);
        declared.forEach((name, key) ->
                values.put(name, typed(name, key, originals.getOrDefault(name, key.defaultText()))));
        String prefix = "listener.name." + listener.toLowerCase(Locale.ROOT) + ".";
        originals.forEach((name, text) -> {
            if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                String own = name.substring(prefix.length());
                PluginConfig.Declared key =
                        declared.getOrDefault(own, declared.get(own.substring(own.indexOf('.') + 1)));
                if (key != null) {
                    values.remove(name);
                    values.put(own, typed(own, key, text));
                }
            }
        });
        return values;
    }

    /** One of Kafka's API exceptions is meant for the client. Any other is a fault, whose words are not. */
    static ApiError errorOf(PluginHost host, NamedPlugin plugin, Throwable failure) {
        Throwable cause = Stages.cause(failure);
        if (cause instanceof org.apache.kafka.common.errors.ApiException) {
            String words =
                    host.withoutSecrets(Objects.toString(cause.getMessage(), "The plug-in " + plugin + " refuses it."));
            return new ApiError(
                    ErrorCode.of(Errors.forException(cause).code()),
                    words.substring(0, Math.min(words.length(), LONGEST_MESSAGE)));
        }
        host.failed(plugin, cause);
        return new ApiError(
                ErrorCode.UNKNOWN_SERVER_ERROR,
                "The plug-in " + plugin + " has failed. The broker's log has the cause.");
    }

    /** Runs a policy off the caller's thread. The stage fails with an {@link ApiException} if it throws anything. */
    static CompletionStage<?> validate(PluginHost host, NamedPlugin plugin, Runnable policy) {
        return CompletableFuture.runAsync(policy, host.threads(PluginHost.Pool.CLIENTS))
                .exceptionally(failure -> {
                    ApiError error = errorOf(host, plugin, failure);
                    throw new ApiException(error.code(), String.valueOf(error.message()));
                });
    }

    private static @Nullable Object typed(String name, PluginConfig.Declared key, @Nullable String text) {
        if (text == null || key.type() == DataType.UNKNOWN) {
            return text;
        }
        try {
            return ConfigDef.parseType(
                    name, text, ConfigDef.Type.valueOf(key.type().name()));
        } catch (ConfigException | LinkageError builtInOrUnused) {
            return text;
        }
    }
}
