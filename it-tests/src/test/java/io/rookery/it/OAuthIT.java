package io.rookery.it;

import static io.rookery.it.harness.EmbeddedBrokers.ask;
import static io.rookery.it.harness.EmbeddedBrokers.countBrokers;
import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.Programs;
import io.rookery.network.WebResponse;
import io.rookery.network.sasl.TestIssuer;
import io.rookery.network.tls.TestAuthority;
import io.rookery.protocol.ClientCertificates;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.UnsupportedByAuthenticationException;
import org.apache.kafka.common.security.token.delegation.DelegationToken;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Stock clients log in with OAuth and with delegation tokens, to a broker that uses OAuth itself. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OAuthIT {
    private static final String MODULES = "org.apache.kafka.common.security.";
    private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    private final TestIssuer issuer = new TestIssuer(System::currentTimeMillis);
    private final List<HttpServer> servers = new ArrayList<>();
    private Path folder;
    private String tokenAddress;
    private EmbeddedBrokers brokers;
    private BrokerServer broker;
    private Children children;

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException, GeneralSecurityException {
        folder = temporary;
        var authority = new TestAuthority("root");
        Path trust = authority.writeTrustStore(folder.resolve("trust.jks"), "JKS");
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(
                authority
                        .config(Optional.of(authority.issue("CN=issuer")), ClientCertificates.NONE, "TLSv1.3")
                        .identity()
                        .orElseThrow()
                        .managers()
                        .getKeyManagers(),
                null,
                null);
        HttpsServer encrypted = HttpsServer.create();
        encrypted.setHttpsConfigurator(new HttpsConfigurator(tls));
        String secureAddress = "https://" + serve(encrypted);
        tokenAddress = "http://" + serve(HttpServer.create()) + "/token";
        System.setProperty(ALLOWED_URLS, tokenAddress);

        children = new Children(folder);
        brokers = new EmbeddedBrokers(folder);
        broker = brokers.start(1, """
                listeners=SIGNED://127.0.0.1:0,UNSIGNED://127.0.0.1:0
                listener.security.protocol.map=SIGNED:SASL_PLAINTEXT,UNSIGNED:SASL_PLAINTEXT
                inter.broker.listener.name=SIGNED
                sasl.enabled.mechanisms=OAUTHBEARER,SCRAM-SHA-512
                sasl.mechanism.inter.broker.protocol=OAUTHBEARER
                sasl.oauthbearer.jwks.endpoint.url=%2$s/keys
                sasl.oauthbearer.token.endpoint.url=%2$s/token
                sasl.oauthbearer.expected.audience=rookery
                listener.name.signed.oauthbearer.sasl.server.callback.handler.class=%1$soauthbearer.OAuthBearerValidatorCallbackHandler
                listener.name.signed.oauthbearer.sasl.login.callback.handler.class=%1$soauthbearer.OAuthBearerLoginCallbackHandler
                listener.name.signed.oauthbearer.sasl.jaas.config=%1$soauthbearer.OAuthBearerLoginModule required \
                clientId=broker clientSecret=hunter2 ssl.truststore.location="%3$s";
                listener.name.unsigned.rookery.sasl.oauthbearer.allow.unsigned.tokens=true
                delegation.token.secret.key=the-secret
                """.formatted(MODULES, secureAddress, trust));
    }

    @AfterAll
    void stop() {
        children.close();
        brokers.close();
        servers.forEach(server -> server.stop(0));
        System.clearProperty(ALLOWED_URLS);
    }

    @Test
    void theJavaClientLogsInAgainOnItsConnectionWithEachNewToken() {
        issuer.issueFor(3);
        try (Admin admin = Admin.create(client(oauth("ann") + "sasl.login.refresh.window.factor=0.5"))) {
            waitFor("a renewed login").until(() -> {
                admin.describeCluster().nodes().get();
                return total(admin, "successful-reauthentication-total") > 0;
            });

            assertThat(total(admin, "failed-reauthentication-total")).isZero();
        } finally {
            issuer.issueFor(600);
        }
    }

    @Test
    void theJavaClientsUnsignedTokenWorksOnlyWhereItIsAskedFor() {
        String unsigned = """
                sasl.mechanism=OAUTHBEARER
                sasl.jaas.config=%soauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="ann";
                """.formatted(MODULES);

        assertThat(countBrokers(EmbeddedBrokers.client(broker, "UNSIGNED", unsigned)))
                .isOne();
        assertThatThrownBy(() -> countBrokers(client(unsigned))).hasCauseInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    void aDelegationTokenWorksUntilItsOwnerExpiresIt() {
        Map<String, Object> owner = client(oauth("bob"));
        DelegationToken token =
                ask(owner, admin -> admin.createDelegationToken().delegationToken());
        Map<String, Object> job =
                client("""
                sasl.mechanism=SCRAM-SHA-512
                sasl.jaas.config=%sscram.ScramLoginModule required username="%s" password="%s" tokenauth="true";
                """.formatted(MODULES, token.tokenInfo().tokenId(), token.hmacAsBase64String()));

        assertThat(token.tokenInfo().ownerAsString()).isEqualTo("User:bob");
        assertThat(countBrokers(job)).isOne();
        List<DelegationToken> described =
                ask(owner, admin -> admin.describeDelegationToken().delegationTokens());
        assertThat(described).containsExactly(token);
        assertThatThrownBy(() -> ask(
                        job, admin -> admin.renewDelegationToken(token.hmac()).expiryTimestamp()))
                .hasCauseInstanceOf(UnsupportedByAuthenticationException.class);

        ask(owner, admin -> admin.expireDelegationToken(token.hmac()).expiryTimestamp());

        assertThatThrownBy(() -> countBrokers(job)).hasCauseInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    void theCommandLogsInWithAFileOfKafka3AlsoForItsOwnRequests() throws IOException {
        Path file = Files.writeString(
                folder.resolve("client.properties"),
                oauth("operator").replace(".OAuthBearerLoginCallback", ".secured.OAuthBearerLoginCallback")
                        + "security.protocol=SASL_PLAINTEXT\n");

        assertThat(children.rookery(
                                "heal",
                                "status",
                                "--json",
                                "--bootstrap-server",
                                address("SIGNED"),
                                "--command-config",
                                file.toString())
                        .result())
                .contains("paused");
    }

    @Test
    void librdkafkaLogsInWithASignedToken() throws IOException {
        // Debian's package serves Debian's Python, which need not be the first on the PATH.
        String python =
                Files.isExecutable(Path.of("/usr/bin/python3")) ? "/usr/bin/python3" : Programs.require("python3");
        assumeTrue(
                children.start("import", python, "-c", "import confluent_kafka").exitCode() == 0,
                "Install python3-confluent-kafka to run this test.");
        String script = """
                import sys, time, confluent_kafka
                producer = confluent_kafka.Producer({
                    'bootstrap.servers': sys.argv[1], 'security.protocol': 'SASL_PLAINTEXT', 'sasl.mechanism': 'OAUTHBEARER',
                    'oauth_cb': lambda options: (sys.argv[2], time.time() + 600)})
                producer.produce('orders', b'one', on_delivery=lambda error, record: print(error or record.offset()))
                sys.exit(producer.flush(60))
                """;

        assertThat(children.start("python", python, "-c", script, address("SIGNED"), issuer.token("pat"))
                        .result())
                .isEqualTo("0\n");
    }

    @Test
    void kcatLogsInWithItsOwnUnsignedToken() throws IOException {
        String options =
                "-L -m 60 -X security.protocol=SASL_PLAINTEXT -X sasl.mechanism=OAUTHBEARER -X enable.sasl.oauthbearer.unsecure.jwt=true"
                        + " -X sasl.oauthbearer.config=principal=kim -b " + address("UNSIGNED");
        String[] command = Stream.concat(Stream.of(Programs.require("kcat")), Stream.of(options.split(" ")))
                .toArray(String[]::new);

        assertThat(children.start("kcat", command).result()).contains("broker 1 at " + address("UNSIGNED"));
    }

    private String oauth(String client) {
        return """
                sasl.mechanism=OAUTHBEARER
                sasl.oauthbearer.token.endpoint.url=%2$s
                sasl.login.callback.handler.class=%1$soauthbearer.OAuthBearerLoginCallbackHandler
                sasl.jaas.config=%1$soauthbearer.OAuthBearerLoginModule required clientId="%3$s" clientSecret="hunter2";
                """.formatted(MODULES, tokenAddress, client);
    }

    private Map<String, Object> client(String lines) {
        return EmbeddedBrokers.client(broker, "SIGNED", lines);
    }

    private String address(String listener) {
        return EmbeddedBrokers.endpoint(broker, listener).address().toString();
    }

    private String serve(HttpServer server) throws IOException {
        server.bind(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                WebResponse response = issuer.answer(
                        exchange.getRequestURI().getPath(),
                        exchange.getRequestHeaders().getFirst("Authorization"),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(response.status(), response.body().length());
                exchange.getResponseBody().write(response.body().getBytes(UTF_8));
            }
        });
        server.start();
        servers.add(server);
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    private static double total(Admin admin, String metric) {
        return admin.metrics().values().stream()
                .filter(each -> each.metricName().name().equals(metric))
                .mapToDouble(each -> (Double) each.metricValue())
                .sum();
    }
}
