package io.rookery.security.login;

import static io.rookery.protocol.SaslMechanism.OAUTHBEARER;

import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.runtime.Disk;
import io.rookery.runtime.StartupException;
import io.rookery.security.oauth.AccessTokenRetriever;
import io.rookery.security.oauth.ClientCredentialsRetriever;
import io.rookery.security.oauth.FileTokenRetriever;
import io.rookery.security.oauth.IssuerEndpoint;
import io.rookery.security.oauth.IssuerKeys;
import io.rookery.security.oauth.JwtReader;
import io.rookery.security.oauth.OAuthContext;
import io.rookery.security.oauth.OwnAccessToken;
import io.rookery.security.oauth.RetryBackoff;
import io.rookery.security.oauth.SignedTokenValidator;
import io.rookery.security.oauth.TokenRefreshPolicy;
import io.rookery.security.oauth.UnsignedTokenRetriever;
import io.rookery.security.oauth.UnsignedTokenValidator;
import io.rookery.settings.BuiltInHandler;
import io.rookery.settings.LoginSettings;
import io.rookery.settings.OAuthSettings;
import io.rookery.settings.Setting;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Turns a listener's settings into what checks its clients' tokens, and into what gets the broker its own. It reads
 * files and throws a {@link StartupException} for what is wrong, but only the functions that it returns reach the issuer.
 */
record OAuthSetup(
        ListenerSettings listener,
        Map<String, String> options,
        Disk disk,
        Optional<PluginHandler> serverPlugin,
        Optional<PluginHandler> loginPlugin) {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final String EXTENSION = "extension_";

    Function<OAuthContext, AccessTokenValidator> validator() {
        if (serverPlugin.isPresent()) {
            return context -> serverPlugin.get().tokens();
        }
        return listener.handler(OAUTHBEARER, LoginSettings.SERVER_HANDLER)
                        .equals(Optional.of(BuiltInHandler.SIGNED_TOKENS))
                ? signedValidator()
                : unsignedValidator();
    }

    Function<OAuthContext, OwnAccessToken> ownToken() {
        var policy = new TokenRefreshPolicy(
                get(OAuthSettings.REFRESH_WINDOW),
                get(OAuthSettings.REFRESH_JITTER),
                get(OAuthSettings.REFRESH_PERIOD) * 1000L,
                get(OAuthSettings.REFRESH_BUFFER) * 1000L);
        var backoff = new RetryBackoff(get(OAuthSettings.TOKEN_BACKOFF_MS), get(OAuthSettings.TOKEN_BACKOFF_MAX_MS));
        if (loginPlugin.isPresent()) {
            return context -> new OwnAccessToken(
                    loginPlugin.get().name(), loginPlugin.get().ownTokens(), policy, backoff, context);
        }
        if (!listener.handler(OAUTHBEARER, LoginSettings.LOGIN_HANDLER)
                .equals(Optional.of(BuiltInHandler.ISSUER_LOGIN))) {
            UnsignedTokenRetriever.Claims claims = unsignedClaims();
            return context -> new OwnAccessToken(
                    "its login module",
                    new UnsignedTokenRetriever(claims, context.environment().clock()),
                    policy,
                    backoff,
                    context);
        }
        IssuerEndpoint endpoint = endpoint(OAuthSettings.TOKEN_ADDRESS);
        Function<OAuthContext, AccessTokenRetriever> retriever = retriever(endpoint);
        return context -> new OwnAccessToken(endpoint.toString(), retriever.apply(context), policy, backoff, context);
    }

    /** The options hold the client's secret. */
    @Override
    public String toString() {
        return "OAuth on " + listener.name();
    }

    private Function<OAuthContext, AccessTokenValidator> signedValidator() {
        IssuerEndpoint endpoint = endpoint(OAuthSettings.KEYS_ADDRESS);
        if (endpoint.isFile()) {
            try {
                IssuerKeys.checkFile(endpoint, disk);
            } catch (IOException unusable) {
                throw listener.cannotUse("the keys in " + endpoint, String.valueOf(unusable.getMessage()));
            }
        }
        var backoff = new RetryBackoff(get(OAuthSettings.KEYS_BACKOFF_MS), get(OAuthSettings.KEYS_BACKOFF_MAX_MS));
        return context -> new SignedTokenValidator(
                IssuerKeys.follow(endpoint, get(OAuthSettings.KEYS_REFRESH_MS), backoff, context),
                get(OAuthSettings.ISSUER),
                get(OAuthSettings.AUDIENCE),
                new JwtReader(
                        get(OAuthSettings.SUBJECT_CLAIM),
                        get(OAuthSettings.CLOCK_SKEW_SECONDS),
                        context.environment().clock()));
    }

    // An address of keys is not enough to go by: on Kafka, the same file would take unsigned tokens.
    private Function<OAuthContext, AccessTokenValidator> unsignedValidator() {
        if (!get(OAuthSettings.ALLOW_UNSIGNED)) {
            throw listener.cannotUse(
                    OAUTHBEARER.toString(),
                    "with these settings it would take unsigned tokens, and anybody could log in as any user. To check signatures, set %s and %s=%s. To take unsigned tokens all the same, set %s=true"
                            .formatted(
                                    OAuthSettings.KEYS_ADDRESS.name(),
                                    listener.key(OAUTHBEARER, LoginSettings.SERVER_HANDLER),
                                    BuiltInHandler.SIGNED_TOKENS.className(),
                                    OAuthSettings.ALLOW_UNSIGNED.name()));
        }
        String skewOption = "unsecuredValidatorAllowableClockSkewMs";
        String skewMillis = option(skewOption).orElse("0");
        if (!skewMillis.matches("\\d{1,9}")) {
            throw listener.cannotUse("the option " + skewOption, "it must be a whole number, at least 0");
        }
        List<String> scopes = option("unsecuredValidatorRequiredScope")
                .map(text -> List.of(text.split(" +")))
                .orElse(List.of());
        return context -> new UnsignedTokenValidator(
                option("unsecuredValidatorScopeClaimName").orElse("scope"),
                scopes,
                new JwtReader(
                        option("unsecuredValidatorPrincipalClaimName").orElse("sub"),
                        (Integer.parseInt(skewMillis) + 999) / 1000,
                        context.environment().clock()));
    }

    private UnsignedTokenRetriever.Claims unsignedClaims() {
        if (listener.handler(OAUTHBEARER, LoginSettings.SERVER_HANDLER)
                .equals(Optional.of(BuiltInHandler.SIGNED_TOKENS))) {
            throw betweenBrokers("the broker needs a signed token of its own. Set %s and %s=%s"
                    .formatted(
                            OAuthSettings.TOKEN_ADDRESS.name(),
                            listener.key(OAUTHBEARER, LoginSettings.LOGIN_HANDLER),
                            BuiltInHandler.ISSUER_LOGIN.className()));
        }
        try {
            return UnsignedTokenRetriever.Claims.of(options);
        } catch (IllegalArgumentException wrong) {
            throw betweenBrokers(String.valueOf(wrong.getMessage()));
        }
    }

    private Function<OAuthContext, AccessTokenRetriever> retriever(IssuerEndpoint endpoint) {
        Map<String, String> extensions = extensions();
        if (endpoint.isFile()) {
            try {
                endpoint.readFile(disk);
            } catch (IOException unreadable) {
                throw listener.cannotUse("the token in " + endpoint, String.valueOf(unreadable.getMessage()));
            }
            return context -> new FileTokenRetriever(endpoint, extensions, context);
        }
        var client = new ClientCredentialsRetriever.Client(
                required("clientId"), required("clientSecret"), option("scope"), get(OAuthSettings.ENCODE_CREDENTIALS));
        return context -> new ClientCredentialsRetriever(endpoint, client, extensions, context);
    }

    private Map<String, String> extensions() {
        Map<String, String> extensions = new TreeMap<>();
        options.forEach((name, text) -> {
            if (name.startsWith(EXTENSION)) {
                extensions.put(name.substring(EXTENSION.length()), text);
            }
        });
        try {
            return AccessToken.checkExtensions(extensions);
        } catch (IllegalArgumentException wrong) {
            throw betweenBrokers(String.valueOf(wrong.getMessage()));
        }
    }

    private IssuerEndpoint endpoint(Setting<Optional<URI>> setting) {
        URI address = get(setting)
                .orElseThrow(() -> listener.cannotUse(OAUTHBEARER.toString(), "it needs " + setting.name()));
        return new IssuerEndpoint(
                address,
                address.getScheme().equalsIgnoreCase("https")
                        ? new IssuerTls(listener, options, disk).sockets()
                        : Optional.empty(),
                timeout(OAuthSettings.CONNECT_TIMEOUT_MS),
                timeout(OAuthSettings.READ_TIMEOUT_MS));
    }

    private int timeout(Setting<Optional<Integer>> setting) {
        return get(setting).filter(millis -> millis > 0).orElse(TIMEOUT_MILLIS);
    }

    private String required(String name) {
        return option(name)
                .orElseThrow(() -> betweenBrokers("it needs the option %s. Give that to OAuthBearerLoginModule in %s"
                        .formatted(name, listener.key(OAUTHBEARER, LoginSettings.JAAS))));
    }

    private Optional<String> option(String name) {
        return Optional.ofNullable(options.get(name)).map(String::trim).filter(text -> !text.isEmpty());
    }

    private <T> T get(Setting<T> setting) {
        return listener.get(OAUTHBEARER, setting);
    }

    private StartupException betweenBrokers(String reason) {
        return listener.cannotUse("OAUTHBEARER between brokers", reason);
    }
}
