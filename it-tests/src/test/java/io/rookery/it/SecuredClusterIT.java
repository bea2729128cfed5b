package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.Audit;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.Machines;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SecuredZooKeeper;
import io.rookery.it.harness.SteadyWriter;
import io.rookery.network.tls.Pem;
import io.rookery.network.tls.TestAuthority;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeOperation;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** TLS and a login on every link: from clients, between brokers, to ZooKeeper and to the status page. */
class SecuredClusterIT {
    private static final String TOPIC = "wages";
    private static final String LOGIN =
            "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"broker\" password=\"broker-secret\";";

    private final TestAuthority oldAuthority = new TestAuthority("old");
    private final TestAuthority newAuthority = new TestAuthority("new");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void nothingIsLostInAFailoverAndAChangeOfEveryCertificate() throws Exception {
        replace("trust.pem", oldAuthority.pem() + newAuthority.pem());
        issueCertificates(oldAuthority);
        try (var cluster = new ProcessCluster(folder, Duration.ofSeconds(20), Machines.LOOPBACK, 1, client())) {
            Child zooKeeper = start(cluster);
            cluster.createTopic(TOPIC);
            try (var writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, BROKERS.size(), cluster::client)) {
                writer.awaitProgress();

                int victim = cluster.controller();
                cluster.awaitLogged("Evicted broker " + victim, () -> cluster.kill(victim));
                writer.awaitProgress();

                long shown = cluster.timesLogged("shows the certificate");
                issueCertificates(newAuthority);
                cluster.waitFor("new certificates")
                        .until(() -> cluster.timesLogged("shows the certificate") >= shown + 2);
                // From here on, every new connection proves that both of its ends have changed.
                replace("trust.pem", newAuthority.pem());
                zooKeeper.stop();
                startZooKeeper(cluster);
                cluster.start(victim);
                cluster.waitFor("all replicas in sync").until(() -> cluster.isInSync(TOPIC));
                writer.awaitProgress();

                Audit.verify(cluster, TOPIC, writer.finish());
                assertHttpNeedsALogin(cluster, victim % BROKERS.size() + 1);
                assertZnodesAreTheBrokers(cluster);
                assertThat(cluster.timesLogged("-secret")).isZero();
            }
        }
    }

    private Child start(ProcessCluster cluster) throws IOException {
        cluster.children()
                .useJavaOptions("-Djava.security.auth.login.config="
                        + replace(
                                "jaas.conf",
                                SecuredZooKeeper.digestLogin("digest-secret") + "KafkaServer { " + LOGIN + " };"));
        cluster.configure(
                id -> """
                listeners=SASL_SSL://%s
                security.inter.broker.protocol=SASL_SSL
                ssl.keystore.type=PEM
                ssl.keystore.location=%2$s
                ssl.truststore.type=PEM
                ssl.truststore.location=%3$s
                rookery.ssl.reload.interval.ms=100
                sasl.enabled.mechanisms=SCRAM-SHA-512
                sasl.mechanism.inter.broker.protocol=SCRAM-SHA-512
                authorizer.class.name=kafka.security.authorizer.AclAuthorizer
                super.users=User:broker
                zookeeper.ssl.client.enable=true
                zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty
                zookeeper.ssl.keystore.location=%2$s
                zookeeper.ssl.truststore.location=%3$s
                zookeeper.set.acl=true
                """.formatted(cluster.address(id), folder.resolve("broker.pem"), folder.resolve("trust.pem")));
        Child zooKeeper = startZooKeeper(cluster);
        SecuredZooKeeper.storeUser(cluster.children(), cluster.settings(1), "broker")
                .result();
        for (int id : BROKERS) {
            cluster.start(id);
        }
        cluster.waitFor("all brokers").until(() -> cluster.liveBrokers().equals(BROKERS));
        return zooKeeper;
    }

    private Child startZooKeeper(ProcessCluster cluster) throws IOException {
        int port = URI.create("//" + cluster.zooKeeper().address()).getPort();
        return SecuredZooKeeper.start(
                cluster.children(),
                folder,
                SecuredZooKeeper.tls(port, folder.resolve("zookeeper.pem"), folder.resolve("trust.pem")));
    }

    private void assertHttpNeedsALogin(ProcessCluster cluster, int broker) throws Exception {
        int port = cluster.httpPort(broker);
        var ann = new UserScramCredentialUpsertion(
                "ann", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), "ann-secret");
        cluster.waitFor("a user without rights").until(() -> {
            cluster.admin().alterUserScramCredentials(List.of(ann)).all().get();
            return https(port, "/metrics", "ann:ann-secret").statusCode() == 403;
        });

        assertThat(Http.get(port, "/health/ready").statusCode()).isEqualTo(200);
        for (String path : List.of("/metrics", "/page/status.json")) {
            assertThat(Http.get(port, path).statusCode()).isEqualTo(403);
            assertThat(https(port, path, "broker:wrong").headers().firstValue("www-authenticate"))
                    .isPresent();
            cluster.waitFor(path)
                    .untilAsserted(() -> assertThat(
                                    https(port, path, "broker:broker-secret").body())
                            .contains(TOPIC)
                            .doesNotContain("-secret"));
        }
        cluster.waitFor("the audit").until(() -> cluster.timesLogged("denied principal='User:ann'") > 0);
    }

    /** As another program would find them, whose certificate ZooKeeper trusts too. */
    private void assertZnodesAreTheBrokers(ProcessCluster cluster) throws IOException {
        // ZooKeeper's root was there before the brokers.
        cluster.children()
                .rookery("znodes", "secure", cluster.settings(1).toString())
                .result();
        TestAuthority.Issued other = newAuthority.issue("CN=other");
        Map<String, String> itsOwn = Map.of(
                "zookeeper.ssl.keystore.location",
                replace("other.pem", other.keyPem() + other.chainPem()).toString());
        try (Registry registry = BrokerServer.connectToZooKeeper(BrokerSettings.load(cluster.settings(1), itsOwn))) {
            assertThat(registry.children("/brokers/ids", null)
                            .toCompletableFuture()
                            .join())
                    .hasSize(BROKERS.size());
            for (CompletionStage<?> refused : List.of(
                    registry.read("/config/users/broker"),
                    registry.read("/rookery/decoy_secret"),
                    registry.write(List.of(ZnodeOperation.delete("/controller", ZnodeOperation.ANY_VERSION))),
                    registry.write(List.of(ZnodeOperation.create("/rookery/leases/9", ""))))) {
                assertThatThrownBy(refused.toCompletableFuture()::join).hasMessageContaining("NOAUTH");
            }
        }
    }

    private HttpResponse<String> https(int port, String path, String login) throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(Pem.trustStore(newAuthority.pem()));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        HttpRequest request = HttpRequest.newBuilder(URI.create("https://" + Ports.HOST + ":" + port + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                .timeout(Patience.LIMIT)
                .build();
        return HttpClient.newBuilder().sslContext(tls).build().send(request, HttpResponse.BodyHandlers.ofString());
    }

    private Map<String, Object> client() {
        return Map.of(
                "security.protocol", "SASL_SSL",
                "ssl.truststore.type", "PEM",
                "ssl.truststore.location", folder.resolve("trust.pem").toString(),
                "sasl.mechanism", "SCRAM-SHA-512",
                "sasl.jaas.config", LOGIN);
    }

    private void issueCertificates(TestAuthority authority) throws IOException {
        for (String name : List.of("broker", "zookeeper")) {
            TestAuthority.Issued issued = authority.issue("CN=" + name);
            replace(name + ".pem", issued.keyPem() + issued.chainPem());
        }
    }

    private Path replace(String name, String text) throws IOException {
        return Files.move(
                Files.writeString(folder.resolve("next"), text), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }
}
