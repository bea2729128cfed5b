package io.rookery.security.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Bytes;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.settings.TlsSettings;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;

/** How a broker secures its connections to an OAuth issuer. As in Kafka, the login module's ssl. options say that. */
final class IssuerTls {
    private final ListenerSettings listener;
    private final Map<String, String> options;
    private final Disk disk;

    IssuerTls(ListenerSettings listener, Map<String, String> options, Disk disk) {
        this.listener = listener;
        this.options = options;
        this.disk = disk;
    }

    /** Empty if the options name no store. One that cannot be used is a {@link StartupException}. */
    Optional<SSLSocketFactory> sockets() {
        Optional<KeyStores.Store> trusted = store("ssl.truststore", option(TlsSettings.TRUSTED.name()));
        Optional<KeyStores.Store> own = store(
                "ssl.keystore",
                option(TlsSettings.KEY.name())
                        .map(key ->
                                key + "\n" + option(TlsSettings.CHAIN.name()).orElse("")));
        if (trusted.isEmpty() && own.isEmpty()) {
            return Optional.empty();
        }
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    own.map(keys -> KeyStores.identity(listener, keys, option(TlsSettings.KEY_PASSWORD.name()))
                                    .managers()
                                    .getKeyManagers())
                            .orElse(null),
                    KeyStores.trust(listener, trusted).getTrustManagers(),
                    null);
            return Optional.of(context.getSocketFactory());
        } catch (GeneralSecurityException unusable) {
            throw listener.cannotUse(
                    "the ssl options of OAuthBearerLoginModule", String.valueOf(unusable.getMessage()));
        }
    }

    private Optional<KeyStores.Store> store(String prefix, Optional<String> pem) {
        Optional<String> password = option(prefix + ".password");
        String origin = "OAuthBearerLoginModule's " + prefix;
        return option(prefix + ".location")
                .map(file -> {
                    String named = origin + ".location " + Quoting.quote(file);
                    return new KeyStores.Store(
                            named,
                            option(prefix + ".type").orElse("JKS").toUpperCase(Locale.ROOT),
                            Bytes.wrap(KeyStores.content(listener, disk, Path.of(file), named)),
                            password);
                })
                .or(() -> pem.map(text -> new KeyStores.Store(
                        origin + " text", KeyStores.PEM, Bytes.wrap(text.getBytes(UTF_8)), password)));
    }

    private Optional<String> option(String name) {
        return Optional.ofNullable(options.get(name)).filter(text -> !text.isBlank());
    }
}
