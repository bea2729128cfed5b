package io.rookery.it;

import static io.rookery.it.harness.EmbeddedBrokers.client;
import static io.rookery.it.harness.EmbeddedBrokers.countBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.SecuredZooKeeper;
import io.rookery.network.sasl.Kerberos;
import io.rookery.registry.Registry;
import io.rookery.registry.curator.CuratorRegistry;
import io.rookery.registry.curator.OpenZooKeeper;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** GSSAPI for clients, between brokers and to ZooKeeper, with Apache Kerby as the KDC. */
class KerberosIT {
    private static final String REALM = "ROOKERY.TEST";

    @TempDir
    Path folder;

    private SimpleKdcServer kdc;

    @BeforeEach
    void startKdc() throws IOException, KrbException {
        int port;
        try (var free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        kdc = new SimpleKdcServer();
        kdc.setWorkDir(folder.toFile());
        kdc.setKdcRealm(REALM);
        kdc.setKdcHost("127.0.0.1");
        kdc.setKdcTcpPort(port);
        kdc.setAllowUdp(false);
        kdc.init();
        kdc.start();
        System.setProperty(
                "java.security.krb5.conf",
                Files.writeString(folder.resolve("own.conf"), """
                [libdefaults]
                default_realm = %1$s
                udp_preference_limit = 1
                dns_lookup_kdc = false
                dns_canonicalize_hostname = false
                [realms]
                %1$s = {
                    kdc = 127.0.0.1:%2$d
                }
                """.formatted(REALM, port))
                        .toString());
    }

    @AfterEach
    void stopKdc() throws KrbException {
        System.clearProperty("java.security.krb5.conf");
        kdc.stop();
    }

    @Test
    void ticketsLetInBrokersAndThoseWhomARuleNames() throws KrbException {
        String own = module("kafka/localhost");
        String settings = """
                listeners=SASL_PLAINTEXT://localhost:0
                security.inter.broker.protocol=SASL_PLAINTEXT
                sasl.kerberos.principal.to.local.rules=RULE:[2:$1](kafka),RULE:[1:$1@$0](staff-.*@ROOKERY.TEST)s/staff-(.*)@.*/$1/L
                listener.name.sasl_plaintext.gssapi.sasl.jaas.config=""";
        try (var brokers = new EmbeddedBrokers(folder)) {
            assertThatThrownBy(() -> brokers.start(1, settings + own.replace(".keytab", ".missing")))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining(
                            "cannot use the Kerberos login in listener.name.sasl_plaintext.gssapi.sasl.jaas.config");
            brokers.start(1, settings + own);
            // It starts only once the first broker, as the controller, has logged in to it.
            BrokerServer second = brokers.start(2, settings + own);

            assertThat(countBrokers(as(second, "staff-Ann"))).isEqualTo(2);
            assertThatThrownBy(() -> countBrokers(as(second, "guest")))
                    .hasCauseInstanceOf(SaslAuthenticationException.class);
        }
    }

    @Test
    void aTicketOwnsTheZnodes() throws IOException, KrbException {
        String own = module("kafka/localhost");
        Path jaas = Files.writeString(
                folder.resolve("jaas.conf"),
                "Server { %s }; Client { %s }; Keyless { %s };"
                        .formatted(module("zookeeper/localhost"), own, own.replace(".keytab", ".missing")));
        String options = "-Djava.security.auth.login.config=%s -Djava.security.krb5.conf=%s"
                .formatted(jaas, folder.resolve("own.conf"));
        int port = Ports.free(1);
        Path settings = Files.writeString(
                folder.resolve("server.properties"),
                "zookeeper.connect=localhost:%d\nzookeeper.set.acl=true\nzookeeper.connection.timeout.ms=60000"
                        .formatted(port));
        try (var children = new Children(folder)) {
            children.useJavaOptions(options);
            SecuredZooKeeper.start(children, folder, "clientPort=" + port);

            SecuredZooKeeper.storeUser(children, settings, "ann").result();

            try (Registry stranger = CuratorRegistry.connect(OpenZooKeeper.at("localhost:" + port)
                    .connectionTimeoutMillis(60_000)
                    .maxRequestsInFlight(1)
                    .build())) {
                assertThatThrownBy(stranger.read("/config/users/ann").toCompletableFuture()::join)
                        .hasMessageContaining("NOAUTH");
            }
            children.useJavaOptions(options + " -Dzookeeper.sasl.clientconfig=Keyless");
            assertThat(SecuredZooKeeper.storeUser(children, settings, "bob").complaint())
                    .contains("Cannot log in with the JAAS file's section Keyless");
        }
    }

    private Map<String, Object> as(BrokerServer broker, String principal) throws KrbException {
        return client(
                broker, "SASL_PLAINTEXT", "sasl.kerberos.service.name=kafka\nsasl.jaas.config=" + module(principal));
    }

    private String module(String principal) throws KrbException {
        Path keys = folder.resolve(principal.replace('/', '-') + ".keytab");
        kdc.createPrincipal(principal);
        kdc.exportPrincipal(principal, keys.toFile());
        return "%s required useKeyTab=true storeKey=true refreshKrb5Config=true keyTab=\"%s\" principal=\"%s@%s\";"
                .formatted(Kerberos.LOGIN_MODULE, keys, principal, REALM);
    }
}
