package io.rookery.settings;

import io.rookery.protocol.SaslMechanism;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Kafka's own callback handlers. Rookery knows them by their class names, and does their work itself. */
public enum BuiltInHandler {
    PLAIN_USERS(SaslMechanism.PLAIN, "plain.internals.PlainServerCallbackHandler"),
    SIGNED_TOKENS(
            SaslMechanism.OAUTHBEARER,
            "oauthbearer.OAuthBearerValidatorCallbackHandler",
            "oauthbearer.secured.OAuthBearerValidatorCallbackHandler"),
    UNSIGNED_TOKENS(
            SaslMechanism.OAUTHBEARER, "oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler"),
    ISSUER_LOGIN(
            SaslMechanism.OAUTHBEARER,
            "oauthbearer.OAuthBearerLoginCallbackHandler",
            "oauthbearer.secured.OAuthBearerLoginCallbackHandler"),
    UNSIGNED_LOGIN(
            SaslMechanism.OAUTHBEARER, "oauthbearer.internals.unsecured.OAuthBearerUnsecuredLoginCallbackHandler");

    private static final String PACKAGE = "org.apache.kafka.common.security.";

    private final SaslMechanism mechanism;
    private final String name;
    private final String olderName;

    BuiltInHandler(SaslMechanism mechanism, String name) {
        this(mechanism, name, name);
    }

    BuiltInHandler(SaslMechanism mechanism, String name, String olderName) {
        this.mechanism = mechanism;
        this.name = PACKAGE + name;
        this.olderName = PACKAGE + olderName;
    }

    public SaslMechanism mechanism() {
        return mechanism;
    }

    public String className() {
        return name;
    }

    public static Optional<BuiltInHandler> named(String className) {
        return Stream.of(values())
                .filter(handler -> handler.name.equals(className) || handler.olderName.equals(className))
                .findFirst();
    }

    /** A class that is one of these, or none of Kafka's own. */
    static ValueType<Optional<String>> pluginOr(BuiltInHandler... handlers) {
        String names = Stream.of(handlers)
                .map(handler -> handler.name.substring(handler.name.lastIndexOf('.') + 1))
                .collect(Collectors.joining(" or "));
        return PluginSettings.optionalClass()
                .where(
                        className -> className
                                .flatMap(BuiltInHandler::named)
                                .map(List.of(handlers)::contains)
                                .orElse(true),
                        "the full name of a plug-in's class, or of Kafka's " + names);
    }
}
