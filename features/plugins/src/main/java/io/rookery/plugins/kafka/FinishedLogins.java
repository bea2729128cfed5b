package io.rookery.plugins.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.network.LoginKind;
import io.rookery.network.RequestContext;
import io.rookery.network.sasl.Admission;
import io.rookery.protocol.SaslMechanism;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.security.sasl.SaslServer;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerSaslServer;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler;
import org.apache.kafka.common.security.plain.internals.PlainSaslServer;
import org.jspecify.annotations.Nullable;

/** Shows a login that is over as the SaslServer that principal builders ask. They tell Kafka's mechanisms by their classes. */
final class FinishedLogins {
    private static final ObjectMapper JSON = new ObjectMapper();

    private record CheckedToken(
            String value,
            Set<String> scope,
            long lifetimeMs,
            String principalName,
            @Nullable Long startTimeMs) implements OAuthBearerToken {
        @Override
        public String toString() {
            return "a token of " + principalName;
        }
    }

    private FinishedLogins() {}

    static SaslServer serverOf(
            RequestContext call, SaslMechanism mechanism, Map<String, Object> negotiated, String scopeClaim)
            throws IOException {
        String user = String.valueOf(negotiated.getOrDefault(
                Admission.AUTHORIZATION_ID, call.principal().name()));
        Map<String, Object> properties = new HashMap<>(negotiated);
        if (negotiated.get(Admission.OAUTH_TOKEN) instanceof String text) {
            properties.put(Admission.OAUTH_TOKEN, tokenOf(text, user, scopeClaim));
        }
        if (call.login() == LoginKind.DELEGATION_TOKEN) {
            properties.put("tokenauth", "true");
        }
        return switch (mechanism) {
            case OAUTHBEARER -> new OAuthLogin(user, properties);
            case PLAIN -> new PlainLogin(user);
            default -> new OtherLogin(mechanism.toString(), user, properties);
        };
    }

    /** For a token that the broker has checked itself. */
    private static OAuthBearerToken tokenOf(String text, String user, String scopeClaim) throws IOException {
        JsonNode claims = JSON.readTree(Base64.getUrlDecoder().decode(text.split("\\.", -1)[1]));
        JsonNode scope = claims.path(scopeClaim);
        Set<String> scopes = new TreeSet<>();
        (scope.isArray() ? scope.valueStream() : Stream.of(scope))
                .flatMap(entry -> Stream.of(entry.asText().split(" ")))
                .filter(word -> !word.isEmpty())
                .forEach(scopes::add);
        return new CheckedToken(
                text,
                scopes,
                claims.path("exp").asLong() * 1000,
                user,
                claims.has("iat") ? claims.path("iat").asLong() * 1000 : null);
    }

    private static final class OAuthLogin extends OAuthBearerSaslServer {
        private final String user;
        private final Map<String, Object> properties;

        OAuthLogin(String user, Map<String, Object> properties) {
            // The constructor wants a handler, which is never called.
            super(new OAuthBearerUnsecuredValidatorCallbackHandler());
            this.user = user;
            this.properties = properties;
        }

        @Override
        public boolean isComplete() {
            return true;
        }

        @Override
        public String getAuthorizationID() {
            return user;
        }

        @Override
        public @Nullable Object getNegotiatedProperty(String name) {
            return properties.get(name);
        }
    }

    private static final class PlainLogin extends PlainSaslServer {
        private final String user;

        PlainLogin(String user) {
            super(callbacks -> {});
            this.user = user;
        }

        @Override
        public boolean isComplete() {
            return true;
        }

        @Override
        public String getAuthorizationID() {
            return user;
        }

        @Override
        public @Nullable Object getNegotiatedProperty(String name) {
            return null;
        }
    }

    private record OtherLogin(String getMechanismName, String getAuthorizationID, Map<String, Object> properties)
            implements SaslServer {
        @Override
        public boolean isComplete() {
            return true;
        }

        @Override
        public @Nullable Object getNegotiatedProperty(String name) {
            return properties.get(name);
        }

        @Override
        public byte[] evaluateResponse(byte[] response) {
            throw new IllegalStateException("The login is over");
        }

        @Override
        public byte[] unwrap(byte[] incoming, int offset, int length) {
            throw new IllegalStateException("The login has no security layer");
        }

        @Override
        public byte[] wrap(byte[] outgoing, int offset, int length) {
            throw new IllegalStateException("The login has no security layer");
        }

        @Override
        public void dispose() {
            // It holds nothing.
        }
    }
}
