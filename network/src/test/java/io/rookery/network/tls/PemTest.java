package io.rookery.network.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.UnrecoverableKeyException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PemTest {
    private static final TestAuthority AUTHORITY = new TestAuthority("root");
    private static final TestAuthority.Issued BROKER = AUTHORITY.issue("CN=broker");

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", " ", ""})
    void readsAKeyAndItsChainWhateverBecameOfTheLineEnds(String lineEnd) throws Exception {
        String text =
                ("\uFEFFBag Attributes\n" + BROKER.chainPem() + BROKER.encryptedKeyPem()).replaceAll("\\R", lineEnd);

        TlsKeys identity = TlsKeys.of(Pem.keyStore(text, text, TestAuthority.PASSWORD), TestAuthority.PASSWORD, "PKIX");

        assertThat(identity.keys().get(0).certificate()).isEqualTo(BROKER.certificate());
        assertThat(identity.keys().get(0).secret())
                .isEqualTo(BROKER.bundle().getKeyPair().getPrivate());
    }

    @Test
    void saysWhatIsWrongWithAKey() {
        assertThatThrownBy(() -> Pem.keyStore(BROKER.encryptedKeyPem(), BROKER.chainPem(), "wrong"))
                .isInstanceOf(UnrecoverableKeyException.class);
        assertThatThrownBy(() -> Pem.keyStore(AUTHORITY.issue("CN=other").keyPem(), BROKER.chainPem(), ""))
                .hasMessage("the key does not belong to the first certificate");
        assertThatThrownBy(() -> Pem.keyStore(BROKER.keyPem().replace("PRIVATE", "EC PRIVATE"), BROKER.chainPem(), ""))
                .hasMessageContaining("openssl pkcs8 -topk8");
        assertThatThrownBy(() -> Pem.keyStore(BROKER.chainPem(), BROKER.chainPem(), ""))
                .hasMessageContaining("BEGIN PRIVATE KEY");
    }
}
