package io.rookery.settings;

import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SaslMechanism;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A class that is not built in, and the key that names it. */
public record NamedPlugin(Kind kind, String key, String className) {
    /** Each has the name of the interface that its classes implement. */
    public enum Kind {
        AUTHORIZER("server.authorizer.Authorizer"),
        PRINCIPAL_BUILDER("common.security.auth.KafkaPrincipalBuilder"),
        CALLBACK_HANDLER("common.security.auth.AuthenticateCallbackHandler"),
        CREATE_TOPIC_POLICY("server.policy.CreateTopicPolicy"),
        ALTER_CONFIG_POLICY("server.policy.AlterConfigPolicy"),
        CONFIG_PROVIDER("common.config.provider.ConfigProvider"),
        QUOTA_CALLBACK("server.quota.ClientQuotaCallback"),
        METRICS_REPORTER("common.metrics.MetricsReporter");

        private final String interfaceName;

        Kind(String name) {
            interfaceName = "org.apache.kafka." + name;
        }

        public String interfaceName() {
            return interfaceName;
        }
    }

    /** Those that a broker with these settings would use, but for config providers, which have done their work. */
    public static List<NamedPlugin> allIn(BrokerSettings settings) {
        Stream<NamedPlugin> general = Stream.of(
                        Optional.of(settings.values()
                                        .resolved(AccessSettings.AUTHORIZER)
                                        .text())
                                .filter(name -> !name.isEmpty() && !name.equals(AccessSettings.ACL_AUTHORIZER))
                                .map(name -> new NamedPlugin(Kind.AUTHORIZER, AccessSettings.AUTHORIZER.name(), name)),
                        of(Kind.CREATE_TOPIC_POLICY, settings, PluginSettings.CREATE_TOPIC_POLICY),
                        of(Kind.ALTER_CONFIG_POLICY, settings, PluginSettings.ALTER_CONFIG_POLICY),
                        of(Kind.QUOTA_CALLBACK, settings, PluginSettings.QUOTA_CALLBACK))
                .flatMap(Optional::stream);
        // A broker has its JMX beans anyway.
        Stream<NamedPlugin> reporters = settings.get(PluginSettings.METRIC_REPORTERS).stream()
                .filter(name -> !name.equals(PluginSettings.JMX_REPORTER))
                .map(name -> new NamedPlugin(Kind.METRICS_REPORTER, PluginSettings.METRIC_REPORTERS.name(), name));
        return Stream.of(
                        general,
                        reporters,
                        settings.listeners().stream().flatMap(listener -> onListener(settings, listener)))
                .flatMap(each -> each)
                .distinct()
                .toList();
    }

    public static List<NamedPlugin> allIn(BrokerSettings settings, Kind kind) {
        return allIn(settings).stream().filter(plugin -> plugin.kind() == kind).toList();
    }

    public static Optional<NamedPlugin> principalBuilder(BrokerSettings settings, String listener) {
        return ofListener(Kind.PRINCIPAL_BUILDER, settings, listener, PluginSettings.PRINCIPAL_BUILDER);
    }

    /** What checks the credentials of a listener's clients. */
    public static Optional<NamedPlugin> serverHandler(
            BrokerSettings settings, String listener, SaslMechanism mechanism) {
        return handler(settings, listener + "." + mechanism, LoginSettings.SERVER_HANDLER);
    }

    /** What gives the broker its own token or password, if it logs in to the others on this listener with this mechanism. */
    public static Optional<NamedPlugin> ownLoginHandler(
            BrokerSettings settings, String listener, SaslMechanism mechanism) {
        if (!settings.joinsBrokers(listener) || mechanism != settings.get(LoginSettings.INTER_BROKER_MECHANISM)) {
            return Optional.empty();
        }
        return ofListener(Kind.CALLBACK_HANDLER, settings, listener, LoginSettings.CLIENT_HANDLER)
                .or(() -> handler(settings, listener + "." + mechanism, LoginSettings.LOGIN_HANDLER)
                        .filter(any -> mechanism == SaslMechanism.OAUTHBEARER || mechanism == SaslMechanism.GSSAPI));
    }

    @Override
    public String toString() {
        return className + " (" + key + ")";
    }

    private static Stream<NamedPlugin> onListener(BrokerSettings settings, Endpoint listener) {
        String name = listener.listener();
        List<SaslMechanism> mechanisms = KeyUsage.hasLogins(listener)
                ? settings.forListener(name, LoginSettings.MECHANISMS).orElse(settings.get(LoginSettings.MECHANISMS))
                : List.of();
        return Stream.concat(
                        Stream.of(principalBuilder(settings, name)),
                        mechanisms.stream()
                                .flatMap(mechanism -> Stream.of(
                                        serverHandler(settings, name, mechanism),
                                        ownLoginHandler(settings, name, mechanism))))
                .flatMap(Optional::stream);
    }

    private static Optional<NamedPlugin> of(Kind kind, BrokerSettings settings, Setting<Optional<String>> setting) {
        return settings.get(setting).map(name -> new NamedPlugin(kind, setting.name(), name));
    }

    private static Optional<NamedPlugin> ofListener(
            Kind kind, BrokerSettings settings, String listener, Setting<Optional<String>> setting) {
        return settings.forListener(listener, setting)
                .map(own -> own.map(name -> new NamedPlugin(kind, keyOf(listener, setting), name)))
                .orElseGet(() -> of(kind, settings, setting));
    }

    private static Optional<NamedPlugin> handler(
            BrokerSettings settings, String prefix, Setting<Optional<String>> setting) {
        return settings.forListener(prefix, setting)
                .flatMap(Function.identity())
                .filter(name -> BuiltInHandler.named(name).isEmpty())
                .map(name -> new NamedPlugin(Kind.CALLBACK_HANDLER, keyOf(prefix, setting), name));
    }

    private static String keyOf(String listener, Setting<?> setting) {
        return new ListenerKey(listener.toLowerCase(Locale.ROOT), setting).name();
    }
}
