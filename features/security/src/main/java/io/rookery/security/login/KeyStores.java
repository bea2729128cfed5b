package io.rookery.security.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.tls.Pem;
import io.rookery.network.tls.TlsConfig;
import io.rookery.network.tls.TlsKeys;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ClientCertificates;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import io.rookery.settings.Setting;
import io.rookery.settings.TlsSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.UnrecoverableKeyException;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;

/** A listener's key store and trust store as they were read at one moment. Equal ones make the same TLS. */
record KeyStores(Store keys, Optional<String> keyPassword, Optional<Store> trusted) {
    static final String PEM = "PEM";
    private static final int MAX_FILE_BYTES = 16 << 20;

    /**
     * One store, not yet opened.
     *
     * @param origin names it in messages
     */
    record Store(String origin, String type, Bytes content, Optional<String> password) {
        private KeyStore load() throws GeneralSecurityException, IOException {
            KeyStore store = KeyStore.getInstance(type);
            try {
                store.load(
                        new ByteArrayInputStream(content.toArray()),
                        password.map(String::toCharArray).orElse(null));
                return store;
            } catch (IOException refused) {
                // The JDK's own words may quote the file, which can be any that the broker may read.
                throw new KeyStoreException(
                        refused.getCause() instanceof UnrecoverableKeyException
                                ? "its password is wrong"
                                : "it is not a whole " + type + " store. Check the file and the store's type");
            }
        }

        private String text() {
            return content.asBuffer().toString(UTF_8);
        }

        @Override
        public String toString() {
            return origin;
        }
    }

    /** What cannot be read is a {@link StartupException}, here and below. */
    static KeyStores read(ListenerSettings listener, Disk disk) {
        Optional<String> keyText = listener.get(TlsSettings.KEY)
                .map(key -> key + "\n" + listener.get(TlsSettings.CHAIN).orElse(""));
        Store keys = locate(listener, disk, TlsSettings.KEY_STORE, TlsSettings.KEY.name(), keyText)
                .map(found -> found.as(
                        listener.get(TlsSettings.KEY_STORE_TYPE), listener.get(TlsSettings.KEY_STORE_PASSWORD)))
                .orElseThrow(() -> new StartupException(
                        "Listener %s uses TLS, but has no key. Set ssl.keystore.location.".formatted(listener.name())));
        return new KeyStores(
                keys,
                listener.get(TlsSettings.KEY_PASSWORD),
                locate(
                                listener,
                                disk,
                                TlsSettings.TRUST_STORE,
                                TlsSettings.TRUSTED.name(),
                                listener.get(TlsSettings.TRUSTED))
                        .map(found -> found.as(
                                listener.get(TlsSettings.TRUST_STORE_TYPE),
                                listener.get(TlsSettings.TRUST_STORE_PASSWORD))));
    }

    TlsConfig open(ListenerSettings listener) {
        return TlsConfig.builder()
                .identity(Optional.of(identity(listener, keys, keyPassword)))
                .trust(trust(listener, trusted))
                .protocols(listener.get(TlsSettings.ENABLED_PROTOCOLS))
                .cipherSuites(listener.get(TlsSettings.CIPHER_SUITES))
                // As in Kafka: the general key is for the listeners on which a certificate is the login.
                .clientAuth(
                        listener.hasLogins()
                                ? listener.own(TlsSettings.CLIENT_AUTH).orElse(ClientCertificates.NONE)
                                : listener.get(TlsSettings.CLIENT_AUTH))
                .checksHostName(listener.get(TlsSettings.CHECK_HOST_NAMES))
                .build();
    }

    @Override
    public String toString() {
        return keys.origin();
    }

    static TlsKeys identity(ListenerSettings listener, Store keys, Optional<String> keyPassword) {
        String password = keyPassword.or(keys::password).orElse("");
        try {
            KeyStore store = keys.type().equals(PEM) ? Pem.keyStore(keys.text(), keys.text(), password) : keys.load();
            return TlsKeys.of(store, password, listener.get(TlsSettings.KEY_MANAGER));
        } catch (UnrecoverableKeyException locked) {
            throw listener.cannotUse(keys.origin(), "the password does not open its key. Check ssl.key.password");
        } catch (GeneralSecurityException | IOException unusable) {
            throw listener.cannotUse(keys.origin(), String.valueOf(unusable.getMessage()));
        }
    }

    static TrustManagerFactory trust(ListenerSettings listener, Optional<Store> trusted) {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(listener.get(TlsSettings.TRUST_MANAGER));
            trust.init(trusted.isPresent() ? certificates(trusted.get()) : null);
            return trust;
        } catch (GeneralSecurityException | IOException unusable) {
            throw listener.cannotUse(
                    trusted.map(Store::origin).orElse("Java's trust store"), String.valueOf(unusable.getMessage()));
        }
    }

    private static KeyStore certificates(Store trusted) throws GeneralSecurityException, IOException {
        KeyStore store = trusted.type().equals(PEM) ? Pem.trustStore(trusted.text()) : trusted.load();
        if (store.size() == 0) {
            throw new KeyStoreException("it shows no certificate. A PKCS12 store needs ssl.truststore.password");
        }
        return store;
    }

    /** Text in the settings can only be PEM, whatever the type says. */
    private record Found(String origin, boolean inline, Bytes content) {
        Store as(String type, Optional<String> password) {
            return new Store(origin, inline ? PEM : type, content, password);
        }
    }

    private static Optional<Found> locate(
            ListenerSettings listener,
            Disk disk,
            Setting<Optional<Path>> location,
            String textKey,
            Optional<String> text) {
        Path file = listener.get(location).orElse(null);
        if (file == null) {
            return text.map(pem -> new Found(textKey, true, Bytes.wrap(pem.getBytes(UTF_8))));
        }
        if (text.isPresent()) {
            throw listener.cannotUse("both " + location.name() + " and " + textKey, "remove one, or set it to nothing");
        }
        String origin = location.name() + " " + Quoting.quote(file.toString());
        return Optional.of(new Found(origin, false, Bytes.wrap(content(listener, disk, file, origin))));
    }

    static byte[] content(ListenerSettings listener, Disk disk, Path file, String origin) {
        try {
            if (disk.status(file)
                    .filter(status -> status.isDirectory() || status.size() > MAX_FILE_BYTES)
                    .isPresent()) {
                throw listener.cannotUse(origin, "it is a directory, or larger than 16 MiB");
            }
            return disk.readAll(file).orElseThrow(() -> listener.cannotUse(origin, "there is no such file"));
        } catch (AccessDeniedException denied) {
            throw listener.cannotUse(origin, "this user may not read it");
        } catch (IOException unreadable) {
            throw listener.cannotUse(origin, String.valueOf(unreadable.getMessage()));
        }
    }
}
