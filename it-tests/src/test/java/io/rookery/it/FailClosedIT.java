package io.rookery.it;

import static io.rookery.network.tls.TestAuthority.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.network.tls.TestAuthority;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.security.auth.login.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker that cannot be secured as its settings ask does not start, and says why without a secret. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FailClosedIT {
    private static final String SOUND = """
            listeners=SASL_SSL://127.0.0.1:0
            security.inter.broker.protocol=SASL_SSL
            ssl.keystore.location=FOLDER/keys.jks
            ssl.keystore.password=%s
            ssl.truststore.location=FOLDER/trust.jks
            sasl.enabled.mechanisms=PLAIN
            sasl.mechanism.inter.broker.protocol=PLAIN
            JAAS=MODULE required username="broker" password="hunter2" user_broker="hunter2";
            """.formatted(PASSWORD);

    private Path folder;
    private EmbeddedBrokers brokers;

    @BeforeAll
    void writeStores(@TempDir Path temporary) {
        folder = temporary;
        brokers = new EmbeddedBrokers(folder);
        var authority = new TestAuthority("root");
        authority.issue("CN=broker").writeKeyStore(folder.resolve("keys.jks"), "JKS");
        authority.writeTrustStore(folder.resolve("trust.jks"), "JKS");
        authority.writeTrustStore(folder.resolve("trust.p12"), "PKCS12");
        new TestAuthority("other").writeTrustStore(folder.resolve("other.jks"), "JKS");
    }

    @AfterAll
    void stop() {
        brokers.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ssl.keystore.location=                          | has no key. Set ssl.keystore.location
            ssl.keystore.location=FOLDER/gone.jks           | gone.jks': there is no such file
            ssl.keystore.location=FOLDER                    | it is a directory
            ssl.keystore.location=FOLDER/trust.jks          | it holds no private key
            ssl.keystore.password=hunter2                   | keys.jks': its password is wrong
            ssl.key.password=hunter2                        | Check ssl.key.password
            ssl.keystore.type=PEM                           | no block that starts with BEGIN CERTIFICATE
            ssl.keystore.key=hunter2                        | both ssl.keystore.location and ssl.keystore.key
            ssl.truststore.location=FOLDER/trust.p12        | needs ssl.truststore.password
            ssl.truststore.location=FOLDER/other.jks        | trust store lacks its issuer
            ssl.cipher.suites=TLS_MADE_UP                   | TLS_MADE_UP
            sasl.enabled.mechanisms=                        | sasl.enabled.mechanisms is empty
            sasl.enabled.mechanisms=SCRAM-SHA-256           | cannot use PLAIN between brokers
            sasl.enabled.mechanisms=PLAIN,GSSAPI            | needs the module com.sun.security.auth.module.Krb5LoginModule
            JAAS=                                           | Give that in listener.name.sasl_ssl.plain.sasl.jaas.config
            JAAS=com.example.Ldap required key="hunter2";   | the login module 'com.example.Ldap'
            JAAS=MODULE required password="hunter2"         | line 1 lacks an option or ';'
            JAAS=MODULE required user_a="$\\173hunter2}";   | holds a ${...} placeholder
            JAAS=MODULE required tokenauth=true;            | delegation tokens
            JAAS=MODULE required user_broker="hunter2";     | a username and a password
            JAAS=MODULE required username=a password=hunter2; | login of 'a' between brokers: unknown user
            """)
    void aBrokerDoesNotStartWith(String line, String reason) {
        assertThatThrownBy(() -> brokers.start(1, expand(SOUND + line)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContainingAny("hunter2", PASSWORD);
    }

    @Test
    void aJaasFileServesInPlaceOfALineAndAListenersOwnSectionWins() throws IOException {
        Path file = Files.writeString(folder.resolve("jaas.conf"), expand("""
                \uFEFFKafkaServer { com.example.Ldap required; };
                sasl_ssl.KafkaServer {
                    MODULE required username="broker" password="a${/}b" user_broker="a/b";
                };
                """).replace("\n", "\r\n"));
        System.setProperty("java.security.auth.login.config", file.toString());
        try {
            assertThat(brokers.start(2, expand(SOUND + "JAAS=")).id()).isEqualTo(2);
        } finally {
            System.clearProperty("java.security.auth.login.config");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"${hunter2}", "${}hunter2"})
    void aPlaceholderInAJaasFileIsNoPassword(String password) throws IOException {
        Path file = Files.writeString(
                folder.resolve("unresolved.conf"),
                expand("KafkaServer { MODULE required user_ann=\"%s\"; };".formatted(password)));
        // ZooKeeper's client would otherwise read the file first.
        Configuration.getConfiguration();
        System.setProperty("java.security.auth.login.config", file.toString());
        try {
            aBrokerDoesNotStartWith("JAAS=", "holds a ${...} placeholder");
        } finally {
            System.clearProperty("java.security.auth.login.config");
        }
    }

    private String expand(String lines) {
        return lines.replace("JAAS=", "listener.name.sasl_ssl.plain.sasl.jaas.config=")
                .replace("MODULE", "org.apache.kafka.common.security.plain.PlainLoginModule")
                .replace("FOLDER", folder.toString());
    }
}
