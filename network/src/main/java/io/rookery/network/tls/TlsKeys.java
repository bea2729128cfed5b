package io.rookery.network.tls;

import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;

/** The private keys of a key store, each with its certificates. There is at least one. */
public record TlsKeys(List<Key> keys, KeyManagerFactory managers) {
    /** The chain starts with the key's own certificate. */
    public record Key(PrivateKey secret, List<X509Certificate> chain) {
        public X509Certificate certificate() {
            return chain.get(0);
        }

        @Override
        public String toString() {
            return "the key of " + certificate().getSubjectX500Principal();
        }
    }

    /** The algorithm is that of a {@link KeyManagerFactory}. */
    public static TlsKeys of(KeyStore store, String keyPassword, String algorithm) throws GeneralSecurityException {
        List<Key> keys = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                keys.add(new Key(
                        (PrivateKey) store.getKey(alias, keyPassword.toCharArray()),
                        Arrays.stream(store.getCertificateChain(alias))
                                .map(X509Certificate.class::cast)
                                .toList()));
            }
        }
        if (keys.isEmpty()) {
            throw new KeyStoreException("it holds no private key");
        }
        KeyManagerFactory managers = KeyManagerFactory.getInstance(algorithm);
        managers.init(store, keyPassword.toCharArray());
        return new TlsKeys(List.copyOf(keys), managers);
    }
}
