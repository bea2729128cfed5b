package io.rookery.security.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.AccessToken;
import io.rookery.runtime.Clock;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jose4j.json.JsonUtil;
import org.jose4j.jws.AlgorithmIdentifiers;

/** Makes up unsigned tokens, from the options that Kafka's default login handler takes. */
public record UnsignedTokenRetriever(Claims claims, Clock clock) implements AccessTokenRetriever {
    /** What each token says. */
    public record Claims(Map<String, Object> values, long lifetimeSeconds, Map<String, String> extensions) {
        private static final Pattern OPTION =
                Pattern.compile("unsecuredLogin(?<kind>StringClaim|NumberClaim|ListClaim|Extension)_(?<name>.+)");

        /** A wrong option is an {@link IllegalArgumentException}. */
        public static Claims of(Map<String, String> options) {
            Map<String, Object> values = new TreeMap<>();
            Map<String, String> extensions = new TreeMap<>();
            options.forEach((option, text) -> {
                Matcher parts = OPTION.matcher(option);
                if (parts.matches()) {
                    String name = parts.group("name");
                    switch (parts.group("kind")) {
                        case "StringClaim" -> values.put(name, text);
                        case "NumberClaim" -> values.put(name, number(option, text));
                        case "ListClaim" -> values.put(name, list(text));
                        default -> extensions.put(name, text);
                    }
                }
            });
            String subject = options.getOrDefault("unsecuredLoginPrincipalClaimName", "sub");
            if (!(values.get(subject) instanceof String)) {
                throw new IllegalArgumentException(
                        "it needs the broker's user in the option unsecuredLoginStringClaim_" + subject);
            }
            String lifetime = "unsecuredLoginLifetimeSeconds";
            return new Claims(
                    values,
                    (int) number(lifetime, options.getOrDefault(lifetime, "3600")),
                    AccessToken.checkExtensions(extensions));
        }

        /** The first character is the separator. */
        private static List<String> list(String text) {
            return text.length() < 2
                    ? List.of()
                    : List.of(text.substring(1).split(Pattern.quote(text.substring(0, 1)), -1));
        }

        private static double number(String option, String text) {
            try {
                return Double.parseDouble(text);
            } catch (NumberFormatException wrong) {
                throw new IllegalArgumentException("the option " + option + " must be a number", wrong);
            }
        }
    }

    @Override
    public CompletionStage<AccessToken> retrieve() {
        long nowSeconds = clock.wallMillis() / 1000;
        long expirySeconds = nowSeconds + claims.lifetimeSeconds();
        Map<String, Object> body = new TreeMap<>(claims.values());
        body.put("iat", nowSeconds);
        body.put("exp", expirySeconds);
        String token = encode(Map.of("alg", AlgorithmIdentifiers.NONE)) + "." + encode(body) + ".";
        return completedFuture(new AccessToken(token, expirySeconds * 1000, claims.extensions()));
    }

    private static String encode(Map<String, ?> fields) {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(JsonUtil.toJson(fields).getBytes(UTF_8));
    }
}
