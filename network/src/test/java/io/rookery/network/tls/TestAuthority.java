package io.rookery.network.tls;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import io.rookery.protocol.ClientCertificates;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.TrustManagerFactory;

/** A certificate authority made on the spot, and the certificates that it issues, in each form that settings take. */
public final class TestAuthority {
    /** Of every store and key that is written here. */
    public static final String PASSWORD = "store-secret";

    private final X509Bundle root;

    public TestAuthority(String name) {
        root = call(() -> new CertificateBuilder()
                .subject("CN=" + name)
                .setIsCertificateAuthority(true)
                .buildSelfSigned());
    }

    /** Valid for both ends of a connection on 127.0.0.1. */
    public Issued issue(String subject) {
        return issue(subject, builder -> builder.addSanIpAddress("127.0.0.1"));
    }

    public Issued issue(String subject, UnaryOperator<CertificateBuilder> details) {
        return new Issued(call(
                () -> details.apply(new CertificateBuilder().subject(subject)).buildIssuedBy(root)));
    }

    public String pem() {
        return root.getCertificatePEM();
    }

    public Path writeTrustStore(Path file, String type) {
        return write(file, type, store -> store.setCertificateEntry("root", root.getCertificate()));
    }

    /** TLS that trusts this authority alone, and checks host names. */
    public TlsConfig config(Optional<Issued> shown, ClientCertificates asked, String protocol, String... suites) {
        return call(() -> {
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(Pem.trustStore(pem()));
            return TlsConfig.builder()
                    .identity(shown.map(Issued::identity))
                    .trust(trust)
                    .protocols(List.of(protocol))
                    .cipherSuites(List.of(suites))
                    .clientAuth(asked)
                    .checksHostName(true)
                    .build();
        });
    }

    /** A key and its certificates. */
    public record Issued(X509Bundle bundle) {
        public String keyPem() {
            return bundle.getPrivateKeyPEM();
        }

        /** In the scheme that OpenSSL uses by default. */
        public String encryptedKeyPem() {
            return call(() -> {
                String scheme = "PBEWithHmacSHA256AndAES_256";
                Cipher cipher = Cipher.getInstance(scheme);
                cipher.init(
                        Cipher.ENCRYPT_MODE,
                        SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(PASSWORD.toCharArray())));
                byte[] sealed = cipher.doFinal(bundle.getKeyPair().getPrivate().getEncoded());
                AlgorithmParameters parameters = AlgorithmParameters.getInstance("PBES2");
                parameters.init(cipher.getParameters().getEncoded());
                return "-----BEGIN ENCRYPTED PRIVATE KEY-----\n%s\n-----END ENCRYPTED PRIVATE KEY-----\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(new EncryptedPrivateKeyInfo(parameters, sealed).getEncoded()));
            });
        }

        public String chainPem() {
            return bundle.getCertificatePathPEM();
        }

        public X509Certificate certificate() {
            return bundle.getCertificate();
        }

        public Path writeKeyStore(Path file, String type) {
            return write(
                    file,
                    type,
                    store -> store.setKeyEntry(
                            "key",
                            bundle.getKeyPair().getPrivate(),
                            PASSWORD.toCharArray(),
                            bundle.getCertificatePath()));
        }

        TlsKeys identity() {
            return call(() -> TlsKeys.of(Pem.keyStore(keyPem(), chainPem(), ""), "", "SunX509"));
        }
    }

    private interface Filler {
        void fill(KeyStore store) throws GeneralSecurityException;
    }

    private static Path write(Path file, String type, Filler filler) {
        return call(() -> {
            KeyStore store = KeyStore.getInstance(type);
            store.load(null, null);
            filler.fill(store);
            var bytes = new ByteArrayOutputStream();
            store.store(bytes, PASSWORD.toCharArray());
            return Files.write(file, bytes.toByteArray());
        });
    }

    private static <T> T call(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }
}
