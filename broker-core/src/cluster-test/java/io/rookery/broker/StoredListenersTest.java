package io.rookery.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.network.ClientSecurity;
import io.rookery.network.Listener;
import io.rookery.network.Transport;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Listeners that are added, moved and removed while their broker runs. */
class StoredListenersTest {
    private static final String MAP = "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,OUTSIDE:PLAINTEXT";
    private static final String BOTH = "listeners=PLAINTEXT://broker-2:9092,OUTSIDE://broker-2:7000";
    private static final String ADD = "edit broker 2 set:" + MAP + " set:" + BOTH;
    private static final List<String> CLOSED = List.of("closed");

    private final SimulatedCluster cluster = new SimulatedCluster(5);
    private final ConfigClient configs = new ConfigClient(cluster);
    private final Transport stranger = cluster.network.transport("stranger", cluster.simulation.newScheduler());

    @Test
    void aListenerComesMovesAndGoesWhileTheBrokerKeepsItsEpochAndItsRoles() {
        cluster.start(1, 2);
        TopicPartition orders = configs.client().create("orders", List.of(2, 1));
        cluster.awaitLeader(orders, 2);
        var state = cluster.state(orders);
        List<String> leases = cluster.zooKeeper.children("/rookery/leases");

        alter(ADD);
        assertThat(brokersSeenAt(7000)).containsExactly("broker-2:7000");
        alter("edit broker 2 set:advertised.listeners=PLAINTEXT://broker-2:9092,OUTSIDE://public:17000");
        assertThat(brokersSeenAt(7000)).containsExactly("public:17000");
        alter("edit broker 2 delete:advertised.listeners set:" + BOTH.replace("7000", "7001"));
        assertThat(brokersSeenAt(7000)).isEqualTo(CLOSED);
        assertThat(brokersSeenAt(7001)).containsExactly("broker-2:7001");
        alter("edit broker 2 delete:listeners");

        assertThat(brokersSeenAt(7001)).isEqualTo(CLOSED);
        assertThat(registration()).doesNotContain("OUTSIDE");
        assertThat(cluster.state(orders)).isEqualTo(state);
        assertThat(cluster.zooKeeper.children("/rookery/leases")).hasSize(2).isEqualTo(leases);
        assertThat(configs.client().produce(2, orders, -1, "still served")).isEqualTo("NONE@0");
    }

    @Test
    void storedListenersOutlastASessionAndARestart() {
        cluster.start(1, 2);
        alter(ADD);

        cluster.session(2).expireSession();
        cluster.simulation.runFor(5000);
        assertThat(registration()).contains("OUTSIDE://broker-2:7000");
        cluster.stop(2);
        cluster.start(2);

        assertThat(brokersSeenAt(7000)).containsExactly("broker-2:7000");
    }

    @Test
    void aListenerOfTheFileThatWasRemovedIsNotBoundAtTheNextStart() {
        cluster.with(2, "listeners", BOTH.split("=")[1]).with("listener.security.protocol.map", MAP.split("=")[1]);
        cluster.start(1, 2);
        alter("edit broker 2 set:listeners=PLAINTEXT://broker-2:9092");
        cluster.stop(2);
        occupy("broker-2", 7000);

        cluster.start(2);

        assertThat(registration()).doesNotContain("OUTSIDE");
    }

    @Test
    void aPortInUseIsRefusedAndOneThatIsTakenLaterKeepsOnlyItsListenerClosed() {
        cluster.start(1, 2);
        Listener squatter = occupy("broker-2", 7000);
        assertThat(configs.outcome(2, ADD).message()).contains("Cannot listen on broker-2:7000");
        squatter.close();
        alter(ADD);
        cluster.stop(2);
        squatter = occupy("broker-2", 7000);

        cluster.start(2);
        assertThat(registration()).doesNotContain("OUTSIDE");
        squatter.close();

        cluster.runUntil(() -> registration().contains("OUTSIDE"));
        cluster.simulation.runFor(100);
        assertThat(brokersSeenAt(7000)).containsExactly("broker-2:7000");
    }

    @Test
    void aBrokerWhoseStoredAddressIsGoneStartsAtTheFilesAndCanBeCorrected() {
        cluster.start(1);
        store("2", "listeners=PLAINTEXT://former-host:9092");
        occupy("former-host", 9092);

        cluster.start(2);
        assertThat(registration()).contains("PLAINTEXT://broker-2:9092");
        configs.start(2, "edit broker 2 delete:listeners");
        cluster.simulation.runFor(1000);

        assertThat(cluster.zooKeeper.text("/config/brokers/2").orElseThrow()).doesNotContain("listeners");
        assertThat(brokersSeenAt(9092)).containsExactly("broker-1:9092", "broker-2:9092");
    }

    @Test
    void theFilesAddressIsNoWayToListenMoreWidelyThanWasStored() {
        cluster.with(2, "listeners", "PLAINTEXT://:9092").start(1);
        store("2", "listeners=PLAINTEXT://former-host:9092");
        occupy("former-host", 9092);

        assertThatThrownBy(() -> cluster.start(2)).hasMessageContaining("Cannot listen on former-host:9092");
    }

    @Test
    void theControllerFollowsACorrectedAddress() {
        cluster.start(1);
        store("2", "advertised.listeners=PLAINTEXT://misspelt:9092");
        var started = cluster.launch(2).toCompletableFuture();
        cluster.simulation.runFor(3000);
        assertThat(started).isNotDone();

        alter("edit broker 2 delete:advertised.listeners");

        assertThat(started).isCompleted();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            - set:listeners=PLAINTEXT://:9092                            | Set it for each broker
            - set:ssl.client.auth=required                               | Set it for each broker
            2 set:listeners=PLAINTEXT://broker-2:9093                    | cannot move
            2 set:listeners=SSL://broker-2:9093                          | must be one of the advertised listeners
            2 set:listeners=PLAINTEXT://broker-2:9092,NEW://:1           | whose protocol is unknown
            2 set:listeners=PLAINTEXT://broker-2:9092,SSL://:9092        | uses port 9092 twice
            2 set:listeners=PLAINTEXT://broker-2:9092,SSL://:1           | has no key
            2 set:listeners=PLAINTEXT://broker-2:9092,SASL_PLAINTEXT://:1 | cannot use GSSAPI
            2 set:advertised.listeners=PLAINTEXT://a:1,SSL://a:2         | may only name the listeners
            2 set:advertised.listeners=PLAINTEXT://0.0.0.0:9092          | Clients cannot connect
            2 set:advertised.listeners=                                  | is empty
            2 set:listener.security.protocol.map=PLAINTEXT:SSL           | cannot go from PLAINTEXT to SSL
            2 set:inter.broker.listener.name=SSL                         | cannot change while a broker runs
            2 set:listener.name.a.ssl.engine.factory.class=a.B           | does not honour
            """)
    void aChangeThatCannotWorkIsRefusedAndNotStored(String change, String reason) {
        cluster.start(2);

        var outcome = configs.outcome(2, "edit broker " + change);

        assertThat(outcome.code()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(outcome.message()).contains(reason);
        assertThat(cluster.zooKeeper.children("/config/brokers")).isEmpty();
    }

    @Test
    void aKeyThatTheFileMisspellsIsMissedOnceAListenerCouldNeedIt() {
        cluster.with("ssl.client.aut", "required").start(2);

        assertThat(configs.outcome(2, "edit broker 2 set:listeners=PLAINTEXT://broker-2:9092,SSL://:1")
                        .message())
                .contains("cannot use 'ssl.client.aut' in server.properties");
    }

    @ParameterizedTest
    @CsvSource({"ssl.client.auth=requird", "listener.name.outside.ssl.provider=other", "advertised.listeners=SSL://a:1"
    })
    void nothingOpensBesideAStoredSettingThatCannotBeUsedUntilItIsDeleted(String fault) {
        cluster.start(1, 2);
        store("2", MAP, BOTH, fault);

        alter("edit broker 2 set:log.retention.ms=5");
        assertThat(brokersSeenAt(7000)).isEqualTo(CLOSED);

        alter("edit broker 2 delete:" + fault.split("=")[0]);
        assertThat(brokersSeenAt(7000)).containsExactly("broker-2:7000");
    }

    @Test
    void aStoredListenerThatCannotBeSecuredStaysClosed() {
        cluster.start(1);
        store("2", "listeners=PLAINTEXT://broker-2:9092,SSL://broker-2:7000");

        cluster.start(2);

        assertThat(brokersSeenAt(7000)).isEqualTo(CLOSED);
        assertThat(registration()).doesNotContain("SSL");
    }

    private void alter(String line) {
        configs.alter(2, line);
        cluster.simulation.runFor(500);
    }

    private void store(String broker, String... pairs) {
        String members = "\"" + String.join("\",\"", pairs).replace("=", "\":\"") + "\"";
        cluster.zooKeeper.put("/config/brokers/" + broker, "{\"version\":1,\"config\":{" + members + "}}");
    }

    private Listener occupy(String host, int port) {
        return stranger.bind(new Endpoint("OTHER", new Address(host, port), SecurityProtocol.PLAINTEXT), false);
    }

    private String registration() {
        return cluster.zooKeeper.text("/brokers/ids/2").orElseThrow();
    }

    private List<String> brokersSeenAt(int port) {
        RequestChannel channel = stranger.connect(new Address("broker-2", port), ClientSecurity.NONE, "test", 5000);
        return cluster.simulation.resultOf(channel.send(MetadataRequest.DEFAULT, 9)
                .thenApply(answer -> answer.brokers().stream()
                        .map(broker -> broker.host() + ":" + broker.port())
                        .toList())
                .exceptionally(refused -> CLOSED));
    }
}
