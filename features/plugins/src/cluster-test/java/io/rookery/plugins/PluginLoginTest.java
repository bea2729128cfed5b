package io.rookery.plugins;

import static io.rookery.plugins.SamplePlugins.READY;
import static io.rookery.plugins.SamplePlugins.SEEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.ClientSecurity;
import io.rookery.network.Transport;
import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.OAuthBearerClientAuthenticator;
import io.rookery.network.sasl.Plain;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramClientAuthenticator;
import io.rookery.protocol.Address;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.records.TestBatches;
import io.rookery.settings.OAuthSettings;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PluginLoginTest {
    private static final int PORT = 9093;
    private static final String DIRECTORY = SamplePlugins.Directory.class.getName();

    private final SimulatedCluster cluster = new SimulatedCluster(6)
            .withoutReplicationSettings()
            .with("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,OUT:SASL_PLAINTEXT")
            .with("listener.name.out.sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,OAUTHBEARER")
            .with("authorizer.class.name", SamplePlugins.Rules.class.getName())
            .with("principal.builder.class", SamplePlugins.Teams.class.getName());
    private final Transport clients = cluster.network.transport("user", cluster.simulation.newScheduler());

    @BeforeEach
    void configure() {
        SamplePlugins.reset();
        for (String mechanism : List.of("plain", "scram-sha-256", "oauthbearer")) {
            cluster.with("listener.name.out." + mechanism + ".sasl.server.callback.handler.class", DIRECTORY)
                    .with(
                            "listener.name.out." + mechanism + ".sasl.jaas.config",
                            "com.example.OwnModule required word=\"hunter2\";");
        }
        for (int id = 1; id <= 2; id++) {
            cluster.with(
                    id,
                    "listeners",
                    "PLAINTEXT://%1$s:%2$d,OUT://%1$s:%3$d"
                            .formatted(SimulatedCluster.host(id), SimulatedCluster.PORT, PORT));
        }
    }

    @Test
    void handlersCheckEachMechanismAndTheBuildersClassReachesTheAuthorizer() {
        cluster.start(1);

        assertThat(Stream.of(plain("ann", "hunter2"), scram("bob", "hunter2"), bearer("eve.sales")))
                .allMatch(this::isServed);
        assertThat(Stream.of(
                        plain("ann", "wrong"),
                        scram("bob", "wrong"),
                        bearer("eve"),
                        plain("broken", "hunter2"),
                        plain("nobody", "hunter2")))
                .noneMatch(this::isServed);
        assertThat(SEEN)
                .contains(
                        "PLAIN [PLAIN, SCRAM-SHA-256, OAUTHBEARER] true",
                        "authorized Member:ann of PLAIN on OUT",
                        "authorized Member:bob of SCRAM-SHA-256 on OUT",
                        "authorized Member:eve of sales on OUT");
    }

    @Test
    void aBuilderGetsATokenThatTheBrokerHasCheckedItself() {
        String prefix = "listener.name.out.oauthbearer.";
        cluster.without(prefix + "sasl.server.callback.handler.class")
                .with(OAuthSettings.ALLOW_UNSIGNED.name(), true)
                .start(1);
        String claims =
                "{\"sub\":\"eve\",\"scope\":\"a b\",\"exp\":%d}".formatted(cluster.simulation.wallMillis() / 1000 + 60);

        assertThat(isServed(bearer(base64("{\"alg\":\"none\"}") + "." + base64(claims) + ".")))
                .isTrue();
        assertThat(SEEN).contains("authorized Member:eve of a+b on OUT");
    }

    @ParameterizedTest
    @CsvSource({
        "PLAIN, sasl.client.callback.handler.class, PLAIN",
        "SCRAM-SHA-256, listener.name.out.sasl.client.callback.handler.class, SCRAM-SHA-256",
        "OAUTHBEARER, listener.name.out.oauthbearer.sasl.login.callback.handler.class, brokers"
    })
    void brokersLogInToEachOtherWithWhatAHandlerGives(String mechanism, String key, String team) {
        cluster.with("inter.broker.listener.name", "OUT")
                .with("sasl.mechanism.inter.broker.protocol", mechanism)
                .with(key, DIRECTORY);

        assertThat(cluster.start(1, 2).newClient().metadata(2).brokers()).hasSize(2);
        assertThat(SEEN).contains("authorized Member:broker of " + team + " on OUT");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aListenerWaitsUntilTheAuthorizerIsReadyForIt(boolean succeeds) {
        READY.set(new CompletableFuture<>());
        cluster.start(1);
        CompletionStage<Boolean> served = ask(plain("ann", "hunter2"));
        cluster.simulation.runFor(5000);
        assertThat(served).isNotDone();

        if (succeeds) {
            READY.get().complete(null);
        } else {
            READY.get().completeExceptionally(new IllegalStateException());
        }

        assertThat(cluster.simulation.resultOf(served)).isEqualTo(succeeds);
    }

    @Test
    void aTeamSharesTheQuotaThatACallbackGivesIt() {
        cluster.with("client.quota.callback.class", SamplePlugins.TeamQuotas.class.getName())
                .start(1);
        SimulatedClient admin = cluster.newClient();
        TopicPartition orders = admin.create("orders", List.of(1));
        cluster.awaitLeader(orders, 1);
        RequestChannel ann = bearer("ann.sales");
        assertThat(throttleAfterWriting(ann, orders)).isZero();

        var quota = new AlterClientQuotasRequest.Entry(
                List.of(new AlterClientQuotasRequest.Part("user", "sales")),
                List.of(new AlterClientQuotasRequest.Change("producer_byte_rate", 1500, false)));
        admin.call(1, new AlterClientQuotasRequest(List.of(quota), false));
        cluster.simulation.runFor(1100);
        assertThat(isServed(ann)).isTrue();
        cluster.simulation.runFor(100);

        assertThat(throttleAfterWriting(ann, orders)).isZero();
        assertThat(throttleAfterWriting(bearer("bob.sales"), orders)).isPositive();
        assertThat(throttleAfterWriting(bearer("eve.other"), orders)).isZero();
        assertThat(SEEN).contains("topics [orders]");
    }

    private int throttleAfterWriting(RequestChannel channel, TopicPartition id) {
        var request = SimulatedClient.produceRequest(id, 1, TestBatches.of("x".repeat(10_000)));
        return cluster.simulation.resultOf(channel.send(request, 9)).throttleTimeMs();
    }

    private RequestChannel plain(String user, String password) {
        return connect(SaslMechanism.PLAIN, () -> Plain.client(user, password));
    }

    private RequestChannel scram(String user, String password) {
        Scram scram = Scram.of(SaslMechanism.SCRAM_SHA_256).orElseThrow();
        return connect(
                SaslMechanism.SCRAM_SHA_256, () -> new ScramClientAuthenticator(scram, user, password, new Random(1)));
    }

    private RequestChannel bearer(String token) {
        return connect(
                SaslMechanism.OAUTHBEARER,
                () -> new OAuthBearerClientAuthenticator(
                        () -> completedFuture(new AccessToken(token, Long.MAX_VALUE, Map.of())), () -> {}));
    }

    private RequestChannel connect(SaslMechanism mechanism, Supplier<ClientAuthenticator> logins) {
        var login = new ClientSecurity.Login(mechanism, host -> logins.get());
        return clients.connect(
                new Address(SimulatedCluster.host(1), PORT),
                new ClientSecurity(Optional.empty(), Optional.of(login)),
                "test",
                30_000);
    }

    private CompletionStage<Boolean> ask(RequestChannel channel) {
        var request = MetadataRequest.builder()
                .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, "any")))
                .allowAutoTopicCreation(false);
        return channel.send(request.build(), 12).handle((answer, failure) -> failure == null);
    }

    private boolean isServed(RequestChannel channel) {
        return cluster.simulation.resultOf(ask(channel));
    }

    private static String base64(String text) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }
}
