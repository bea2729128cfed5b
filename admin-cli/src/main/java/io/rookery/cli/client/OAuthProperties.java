package io.rookery.cli.client;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.SaslConfigs;

/** Lets a file that logs in with OAuth on Kafka 3.9's tools do so here, where the client is a later one. */
final class OAuthProperties {
    private static final String PROPERTY_PREFIX = "org.apache.kafka.sasl.oauthbearer.allowed.";

    private OAuthProperties() {}

    /** Kafka 4 has the handler only under its newer name. */
    static void renameHandler(Map<String, String> values) {
        values.computeIfPresent(
                SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS,
                (key, name) -> name.replace(
                        "org.apache.kafka.common.security.oauthbearer.secured.",
                        "org.apache.kafka.common.security.oauthbearer."));
    }

    /**
     * Kafka's client uses only the addresses and files that a system property lists, which protects servers that take
     * properties from others. Here the file is the user's own. A list that the user has set still counts.
     */
    static void allowIssuer(Map<String, Object> resolved) {
        allow("urls", resolved, SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
        allow(
                "files",
                resolved,
                SaslConfigs.SASL_OAUTHBEARER_ASSERTION_FILE,
                SaslConfigs.SASL_OAUTHBEARER_ASSERTION_PRIVATE_KEY_FILE,
                SaslConfigs.SASL_OAUTHBEARER_ASSERTION_TEMPLATE_FILE);
    }

    private static void allow(String kind, Map<String, Object> resolved, String... keys) {
        String named = Stream.of(keys)
                .map(resolved::get)
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(Collectors.joining(","));
        if (!named.isEmpty()) {
            System.getProperties().putIfAbsent(PROPERTY_PREFIX + kind, named);
        }
    }
}
