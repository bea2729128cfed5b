package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.integersFromZero;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.ratio;
import static io.rookery.settings.ValueTypes.text;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** OAUTHBEARER. Each of these can also be set as listener.name.NAME.KEY, and as listener.name.NAME.oauthbearer.KEY. */
public final class OAuthSettings {
    private static final ValueType<Optional<URI>> ADDRESS =
            new ValueType<>(DataType.STRING, "an https, http or file URL", OAuthSettings::address).optional();
    private static final ValueType<Integer> SECONDS =
            integers(0, Short.MAX_VALUE).reportedAs(DataType.SHORT);

    public static final Setting<Optional<URI>> KEYS_ADDRESS = broker(
                    "sasl.oauthbearer.jwks.endpoint.url",
                    ADDRESS,
                    null,
                    "Where the issuer's keys are, as a JSON Web Key Set.")
            .perListener();

    public static final Setting<Long> KEYS_REFRESH_MS = broker(
                    "sasl.oauthbearer.jwks.endpoint.refresh.ms",
                    longs(1),
                    3_600_000,
                    "How often the keys are fetched again. A file is read at least every 5 seconds.")
            .perListener();

    public static final Setting<Long> KEYS_BACKOFF_MS = broker(
                    "sasl.oauthbearer.jwks.endpoint.retry.backoff.ms",
                    longs(0),
                    100,
                    "The pause after a failed fetch of the keys. It doubles with each further failure.")
            .perListener();

    public static final Setting<Long> KEYS_BACKOFF_MAX_MS = broker(
                    "sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms", longs(0), 10_000, "The longest such pause.")
            .perListener();

    public static final Setting<Optional<String>> ISSUER = broker(
                    "sasl.oauthbearer.expected.issuer",
                    text().optional(),
                    null,
                    "What a token's iss claim must be. Without it, that claim is not checked.")
            .perListener();

    public static final Setting<List<String>> AUDIENCE = broker(
                    "sasl.oauthbearer.expected.audience",
                    text().list(),
                    null,
                    "A token's aud claim must name one of these. Without any, a token must have no such claim.")
            .perListener();

    public static final Setting<Integer> CLOCK_SKEW_SECONDS = broker(
                    "sasl.oauthbearer.clock.skew.seconds",
                    integersFromZero(),
                    30,
                    "How far the issuer's clock may be from the broker's.")
            .perListener();

    public static final Setting<String> SUBJECT_CLAIM = broker(
                    "sasl.oauthbearer.sub.claim.name",
                    text().where(name -> !name.isEmpty(), "the name of a claim"),
                    "sub",
                    "The claim that holds the user's name.")
            .perListener();

    public static final Setting<String> SCOPE_CLAIM = broker(
                    "sasl.oauthbearer.scope.claim.name",
                    text(),
                    "scope",
                    "The claim whose scopes a principal builder is shown.")
            .perListener();

    public static final Setting<Boolean> ALLOW_UNSIGNED = broker(
                    "rookery.sasl.oauthbearer.allow.unsigned.tokens",
                    flag(),
                    false,
                    "Whether a listener that does not name OAuthBearerValidatorCallbackHandler takes unsigned tokens, with which anybody can be any user. Otherwise it does not start.")
            .perListener();

    public static final Setting<Optional<URI>> TOKEN_ADDRESS = broker(
                    "sasl.oauthbearer.token.endpoint.url",
                    ADDRESS,
                    null,
                    "Where a broker gets the token with which it logs in to the others. A file holds the token itself.")
            .perListener();

    public static final Setting<Boolean> ENCODE_CREDENTIALS = broker(
                    "sasl.oauthbearer.header.urlencode",
                    flag(),
                    false,
                    "Whether the client id and secret are URL-encoded for that request, as RFC 6749 asks.")
            .perListener();

    public static final Setting<Optional<Integer>> CONNECT_TIMEOUT_MS = broker(
                    "sasl.login.connect.timeout.ms",
                    integers(0).optional(),
                    null,
                    "How long a connection to the issuer may take to open; 10 seconds if it is 0 or not set.")
            .perListener();

    public static final Setting<Optional<Integer>> READ_TIMEOUT_MS = broker(
                    "sasl.login.read.timeout.ms",
                    integers(0).optional(),
                    null,
                    "How long the issuer may take to answer; 10 seconds if it is 0 or not set.")
            .perListener();

    public static final Setting<Long> TOKEN_BACKOFF_MS = broker(
                    "sasl.login.retry.backoff.ms",
                    longs(0),
                    100,
                    "The pause after a broker has failed to get its token. It doubles with each further failure.")
            .perListener();

    public static final Setting<Long> TOKEN_BACKOFF_MAX_MS = broker(
                    "sasl.login.retry.backoff.max.ms", longs(0), 10_000, "The longest such pause.")
            .perListener();

    public static final Setting<Double> REFRESH_WINDOW = broker(
                    "sasl.login.refresh.window.factor",
                    ratio(),
                    0.8,
                    "The share of its token's life after which a broker gets the next.")
            .perListener()
            .changeable();

    public static final Setting<Double> REFRESH_JITTER = broker(
                    "sasl.login.refresh.window.jitter",
                    ratio(),
                    0.05,
                    "The most that is added to that share at random.")
            .perListener()
            .changeable();

    public static final Setting<Integer> REFRESH_PERIOD = broker(
                    "sasl.login.refresh.min.period.seconds",
                    SECONDS,
                    60,
                    "How long a broker keeps a token at least, if its life is long enough for this and the buffer.")
            .perListener()
            .changeable();

    public static final Setting<Integer> REFRESH_BUFFER = broker(
                    "sasl.login.refresh.buffer.seconds",
                    SECONDS,
                    300,
                    "How long before a token's end a broker gets the next at the latest, on the same condition.")
            .perListener()
            .changeable();

    private OAuthSettings() {}

    private static Optional<URI> address(String text) {
        try {
            var address = new URI(text);
            boolean usable =
                    switch (Objects.toString(address.getScheme(), "").toLowerCase(Locale.ROOT)) {
                        case "http", "https" -> address.getRawAuthority() != null;
                        case "file" -> Objects.toString(address.getPath(), "").matches("/[^\\x00]+");
                        default -> false;
                    };
            return usable ? Optional.of(address) : Optional.empty();
        } catch (URISyntaxException malformed) {
            return Optional.empty();
        }
    }
}
