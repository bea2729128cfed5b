package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.secret;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.protocol.SaslMechanism;
import io.rookery.settings.principal.KerberosRules;
import io.rookery.settings.principal.UserRules;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How clients and brokers log in on SASL_PLAINTEXT and SASL_SSL listeners. */
public final class LoginSettings {
    private static final ValueType<SaslMechanism> MECHANISM = new ValueType<>(
            DataType.STRING,
            "one of GSSAPI, OAUTHBEARER, PLAIN, SCRAM-SHA-256, SCRAM-SHA-512",
            name -> SaslMechanism.named(name.toUpperCase(Locale.ROOT)),
            name -> name.toUpperCase(Locale.ROOT));

    public static final Setting<List<SaslMechanism>> MECHANISMS = broker(
                    "sasl.enabled.mechanisms", MECHANISM.list(), "GSSAPI", "The ways in which clients may log in.")
            .perListener()
            .changeable();
    public static final Setting<SaslMechanism> INTER_BROKER_MECHANISM = broker(
                    "sasl.mechanism.inter.broker.protocol",
                    MECHANISM,
                    "GSSAPI",
                    "The way in which brokers log in to each other.")
            .changeable();
    public static final Setting<Optional<String>> JAAS = broker(
                    "sasl.jaas.config",
                    secret(),
                    null,
                    "A mechanism's login module and its options. It counts only as listener.name.NAME.MECHANISM.sasl.jaas.config.")
            .perListener()
            .changeable();
    public static final Setting<Optional<String>> SERVER_HANDLER = broker(
                    "sasl.server.callback.handler.class",
                    BuiltInHandler.pluginOr(
                            BuiltInHandler.SIGNED_TOKENS, BuiltInHandler.UNSIGNED_TOKENS, BuiltInHandler.PLAIN_USERS),
                    null,
                    "What checks a client's credentials. It counts only as listener.name.NAME.MECHANISM.sasl.server.callback.handler.class.")
            .perListener();

    public static final Setting<Optional<String>> LOGIN_HANDLER = broker(
                    "sasl.login.callback.handler.class",
                    BuiltInHandler.pluginOr(BuiltInHandler.ISSUER_LOGIN, BuiltInHandler.UNSIGNED_LOGIN),
                    null,
                    "Where a broker gets its own OAuth token. It counts only as listener.name.NAME.MECHANISM.sasl.login.callback.handler.class.")
            .perListener();

    public static final Setting<Optional<String>> CLIENT_HANDLER = broker(
                    "sasl.client.callback.handler.class",
                    PluginSettings.optionalClass(),
                    null,
                    "A plug-in that gives the password or the token with which a broker logs in to the others.")
            .perListener();
    public static final Setting<Optional<String>> KERBEROS_SERVICE = broker(
                    "sasl.kerberos.service.name",
                    text().optional(),
                    null,
                    "The first part of the other brokers' Kerberos principals; by default, that of this broker's.")
            .perListener()
            .changeable();
    public static final Setting<UserRules> KERBEROS_RULES = broker(
                    "sasl.kerberos.principal.to.local.rules",
                    new ValueType<>(
                            DataType.LIST,
                            "a comma-separated list, each entry DEFAULT or RULE:[n:format](filter)s/from/to/ with an optional g, and /L or /U",
                            KerberosRules::parse),
                    "DEFAULT",
                    "How a Kerberos principal becomes a user's name; DEFAULT takes the first part of one in the default realm.")
            .perListener()
            .changeable();
    public static final Setting<Long> MAX_REAUTH_MS = broker(
                    "connections.max.reauth.ms",
                    longs(),
                    0,
                    "How long a login holds before its client must repeat it; 0 or less is for ever. It also has a form for one mechanism.")
            .perListener();
    public static final Setting<Integer> MAX_RECEIVE_BYTES = broker(
                    "sasl.server.max.receive.size",
                    integers(1),
                    524_288,
                    "The largest frame from a client that has not logged in.")
            .perListener();
    public static final Setting<Integer> FAILURE_DELAY_MS = broker(
            "connection.failed.authentication.delay.ms",
            integers(0),
            100,
            "How long the answer to a failed login is held back.");
    public static final Setting<Long> TIMEOUT_MS = broker(
            "rookery.login.timeout.ms",
            longs(1),
            30_000,
            "How long a new connection has for its TLS handshake and its login together.");

    private LoginSettings() {}

    /** Whether the setting counts only in its form for one listener and one mechanism. */
    static boolean needsMechanism(Setting<?> setting) {
        return setting == JAAS || setting == SERVER_HANDLER || setting == LOGIN_HANDLER;
    }
}
