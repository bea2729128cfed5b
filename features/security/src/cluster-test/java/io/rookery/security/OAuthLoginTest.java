package io.rookery.security;

import static io.rookery.security.LoginCluster.MODULES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.OAuthBearerClientAuthenticator;
import io.rookery.network.sasl.TestIssuer;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.protocol.message.SaslAuthenticateResponse;
import io.rookery.protocol.message.SaslHandshakeRequest;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OAuthLoginTest {
    private static final String OWN = "listener.name.out.oauthbearer.";
    private static final String SERVER_HANDLER = OWN + "sasl.server.callback.handler.class";
    private static final String JAAS = OWN + "sasl.jaas.config";
    private static final String MODULE = MODULES + "oauthbearer.OAuthBearerLoginModule required ";

    private final LoginCluster logins = new LoginCluster();
    private final TestIssuer issuer = logins.issuer;
    private final Simulation simulation = logins.simulation;
    private final SimulatedCluster cluster = logins.cluster
            .with("sasl.enabled.mechanisms", "OAUTHBEARER")
            .with("sasl.oauthbearer.jwks.endpoint.url", "https://issuer/keys")
            .with("sasl.oauthbearer.expected.issuer", "overridden")
            .with("listener.name.out.sasl.oauthbearer.expected.issuer", TestIssuer.NAME)
            .with("listener.name.out.sasl.oauthbearer.expected.audience", "overridden")
            .with(OWN + "sasl.oauthbearer.expected.audience", TestIssuer.AUDIENCE)
            .with(SERVER_HANDLER, MODULES + "oauthbearer.secured.OAuthBearerValidatorCallbackHandler");

    @AfterEach
    void noTokenOrSecretWasLogged() {
        try (logins) {
            assertThat(logins.log()).doesNotContain("eyJ", TestIssuer.SECRET, "wrong-secret");
        }
    }

    @Test
    void aSessionEndsWithItsTokenUnlessTheSameUserRenewsIt() {
        cluster.start(1);
        issuer.issueFor(10);
        RequestChannel renewing = logins.connect(1, Optional.empty());
        RequestChannel lapsing = logins.connect(1, Optional.empty());
        RequestChannel switching = logins.connect(1, Optional.empty());
        for (RequestChannel channel : List.of(renewing, lapsing, switching)) {
            assertThat(present(channel, issuer.token("ann")).sessionLifetimeMs())
                    .isBetween(8900L, 10_000L);
        }

        simulation.runFor(8000);
        assertThat(logins.isServed(lapsing)).isTrue();
        assertThat(present(renewing, issuer.token("ann")).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(present(switching, issuer.token("bob")).errorCode()).isEqualTo(ErrorCode.SASL_AUTHENTICATION_FAILED);
        simulation.runFor(2100);

        assertThat(logins.isServed(renewing)).isTrue();
        assertThat(logins.isServed(lapsing)).isFalse();
    }

    @Test
    void theListenersLimitCutsALongSessionShort() {
        cluster.with(OWN + "connections.max.reauth.ms", 5000).start(1);

        assertThat(present(logins.connect(1, Optional.empty()), issuer.token("ann"))
                        .sessionLifetimeMs())
                .isEqualTo(5000);
    }

    @Test
    void aRefusalIsAuditedOnceThoughTheClientNeverAcknowledgesIt() {
        cluster.start(1);
        RequestChannel silent = logins.connect(1, Optional.empty());

        assertThat(present(silent, issuer.sign(issuer.claims("ann", -60))).sessionLifetimeMs())
                .isZero();
        assertThat(logins.isServed(silent)).isFalse();
        assertThat(logsIn(TestIssuer.unsigned(issuer.claims("admin", 60)))).isFalse();

        assertThat(logins.log().lines().filter(line -> line.startsWith("login-failed")))
                .containsExactly(
                        "login-failed user='ann' host=user listener=OUT mechanism='OAUTHBEARER' reason='the token has expired'",
                        "login-failed user='' host=user listener=OUT mechanism='OAUTHBEARER' reason='the token is not signed'");
    }

    @Test
    void aBrokerStartsWithoutItsIssuerAndLaterOutlastsIt() {
        cluster.with("sasl.oauthbearer.jwks.endpoint.refresh.ms", 5000);
        cluster.network.refuseConnections("issuer");
        cluster.start(1);
        assertThat(logsIn(issuer.token("ann"))).isFalse();

        cluster.heal();
        assertThat(logsIn(issuer.token("ann"))).isTrue();
        cluster.network.isolate("issuer");
        simulation.runFor(30_000);

        long before = simulation.monotonicMillis();
        assertThat(logsIn(issuer.token("ann"))).isTrue();
        assertThat(simulation.monotonicMillis()).isEqualTo(before);
        assertThat(logins.log())
                .contains(
                        "the token cannot be checked: Connection refused",
                        "Cannot get the OAuth keys from 'https://issuer/keys'");
    }

    @Test
    void aKeyFileMayBeginWithAByteOrderMark() throws IOException {
        write("/keys.json", "\uFEFF" + issuer.keySet());
        cluster.with("sasl.oauthbearer.jwks.endpoint.url", "file:///keys.json").start(1);

        assertThat(logsIn(issuer.token("ann"))).isTrue();
    }

    @Test
    void aKeyFileIsFollowedAndAHalfWrittenOneChangesNothing() throws IOException {
        write("/keys.json", issuer.keySet());
        cluster.with("sasl.oauthbearer.jwks.endpoint.url", "file:///keys.json").start(1);
        String old = issuer.token("ann");
        assertThat(logsIn(old)).isTrue();

        write("/keys.json", "{\"keys\":[{");
        simulation.runFor(6000);
        assertThat(logsIn(old)).isTrue();
        issuer.rotate("second");
        issuer.withdraw("first");
        write("/keys.json", issuer.keySet());

        assertThat(logsIn(issuer.token("ann"))).isTrue();
        assertThat(logsIn(old)).isFalse();
    }

    @Test
    void brokersReplicateAcrossManyTokensARotationAndAShortOutage() {
        issuer.issueFor(20);
        betweenBrokers()
                .with("sasl.oauthbearer.clock.skew.seconds", 0)
                .with("sasl.login.refresh.window.factor", 0.5)
                .start(1, 2, 3);
        SimulatedClient client = cluster.newClient();
        TopicPartition orders = client.create("orders", List.of(1, 2, 3), "min.insync.replicas=3");

        for (int second = 0; second < 65; second++) {
            switch (second) {
                case 15 -> issuer.rotate("second");
                case 38 -> cluster.network.refuseConnections("issuer");
                case 44 -> cluster.heal();
                default -> simulation.runReady();
            }
            assertThat(client.produce(1, orders, SimulatedClient.ALL, "record")).isEqualTo("NONE@" + second);
            simulation.runFor(1000);
        }

        assertThat(issuer.tokensIssued.get()).isBetween(3 * 5, 3 * 9);
        assertThat(logins.log())
                .contains("logs in to the others as 'User:broker'", "Cannot get this broker's OAuth token")
                .doesNotContain("login-failed");
    }

    @Test
    void aBrokerThatStartsBeforeItsIssuerJoinsOnceThatIsUp() {
        cluster.network.refuseConnections("issuer");
        CompletableFuture<?> started = betweenBrokers().launch(1).toCompletableFuture();
        simulation.runFor(8000);
        assertThat(started).isNotDone();

        cluster.heal();

        simulation.resultOf(started);
        assertThat(logsIn(issuer.token("ann"))).isTrue();
    }

    @Test
    void aBrokersTokenCanComeFromAFile() throws IOException {
        write("/token", issuer.token("pod") + "\n");

        betweenBrokers()
                .without(JAAS)
                .with("sasl.oauthbearer.token.endpoint.url", "file:/token")
                .start(1);

        assertThat(logins.log()).contains("logs in to the others as 'User:pod'");
    }

    @Test
    void unsignedTokensAreTakenOnlyWhenAskedFor() {
        betweenBrokers()
                .without(SERVER_HANDLER)
                .without(OWN + "sasl.login.callback.handler.class")
                .with(JAAS, MODULE + "unsecuredLoginStringClaim_sub=\"broker\";")
                .with("rookery.sasl.oauthbearer.allow.unsigned.tokens", true)
                .start(1, 2);

        assertThat(logsIn(TestIssuer.unsigned(issuer.claims("ann", 60)))).isTrue();
        assertThat(logins.log()).contains("Listener OUT takes unsigned tokens");
    }

    @Test
    void thatWishDoesNotWeakenAListenerThatChecksSignatures() {
        cluster.with("rookery.sasl.oauthbearer.allow.unsigned.tokens", true).start(1);

        assertThat(logsIn(TestIssuer.unsigned(issuer.claims("ann", 60)))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sasl.server.callback.handler.class=                   | set rookery.sasl.oauthbearer.allow.unsigned.tokens=true
            sasl.server.callback.handler.class=org.apache.kafka.common.security.plain.internals.PlainServerCallbackHandler | a handler for PLAIN
            sasl.login.callback.handler.class=                    | needs a signed token of its own
            sasl.oauthbearer.jwks.endpoint.url=                   | it needs sasl.oauthbearer.jwks.endpoint.url
            sasl.oauthbearer.jwks.endpoint.url=file:/gone         | there is no such file
            sasl.oauthbearer.jwks.endpoint.url=file:/password     | it is not a JSON Web Key Set
            sasl.oauthbearer.token.endpoint.url=                  | it needs sasl.oauthbearer.token.endpoint.url
            sasl.oauthbearer.expected.audience=billing            | audience is not in
            sasl.jaas.config=MODULE clientId=a;                   | it needs the option clientSecret
            sasl.jaas.config=MODULE clientId=a clientSecret=wrong-secret; | status 401 (invalid_client)
            sasl.jaas.config=MODULE clientId=a clientSecret=hunter2 extension_auth=a; | an extension needs
            sasl.jaas.config=MODULE ssl.truststore.location="/password"; | it is not a whole JKS store
            """)
    void aBrokerDoesNotStartWith(String line, String reason) throws IOException {
        write("/password", "hunter2");
        String[] pair = line.replace("MODULE ", MODULE).split("=", 2);
        betweenBrokers().with(OWN + pair[0], pair[1]);

        Throwable failure = simulation.resultOf(cluster.launch(1).handle((broker, thrown) -> thrown));

        assertThat(Stages.cause(failure))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContainingAny("hunter2", "wrong-secret");
    }

    private SimulatedCluster betweenBrokers() {
        return cluster.with("inter.broker.listener.name", "OUT")
                .with("sasl.mechanism.inter.broker.protocol", "OAUTHBEARER")
                .with("sasl.oauthbearer.token.endpoint.url", "https://issuer/token")
                .with(
                        OWN + "sasl.login.callback.handler.class",
                        MODULES + "oauthbearer.OAuthBearerLoginCallbackHandler")
                .with(
                        JAAS,
                        MODULE + "clientId=broker clientSecret=" + TestIssuer.SECRET
                                + " scope=kafka extension_pool=a;");
    }

    private void write(String file, String text) throws IOException {
        cluster.disk(1).replace(Path.of(file), text.getBytes(UTF_8));
    }

    private boolean logsIn(String token) {
        return logins.isServed(logins.connect(
                1,
                SaslMechanism.OAUTHBEARER,
                () -> new OAuthBearerClientAuthenticator(
                        () -> completedFuture(new AccessToken(token, 0, Map.of())), () -> {})));
    }

    private SaslAuthenticateResponse present(RequestChannel channel, String token) {
        logins.call(channel, new SaslHandshakeRequest("OAUTHBEARER"));
        return logins.call(
                channel,
                new SaslAuthenticateRequest(Bytes.wrap(("n,,\1auth=Bearer " + token + "\1\1").getBytes(UTF_8))));
    }
}
