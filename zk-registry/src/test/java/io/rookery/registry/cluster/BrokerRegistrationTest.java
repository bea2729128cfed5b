package io.rookery.registry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.Registry;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.StartupException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerRegistrationTest {
    private static final String PATH = "/brokers/ids/7";

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final MemoryRegistry registry = zooKeeper.connect();
    private final BrokerRegistration registration = registration(registry, "first");

    @BeforeEach
    void createBasePaths() {
        simulation.resultOf(new ClusterStore(registry).createBasePaths());
    }

    private BrokerRegistration registration(Registry client, String host) {
        var endpoints = List.of(
                new Endpoint("OUTSIDE", new Address("::1", 9093), SecurityProtocol.SSL),
                new Endpoint("INSIDE", new Address(host, 9092), SecurityProtocol.PLAINTEXT));
        return new BrokerRegistration(
                client,
                simulation.newScheduler(),
                simulation,
                new BrokerInfo(7, endpoints, Optional.of("east"), Optional.empty()),
                Optional.empty());
    }

    private List<LiveBroker> live() {
        return simulation.resultOf(new BrokerStore(zooKeeper.connect()).readLive(null));
    }

    @Test
    void writesKafkasNodeAndRemovesItOnClose() {
        simulation.resultOf(registration.register());

        assertThat(zooKeeper.text(PATH)).contains("""
                {"version":5,"host":"first","port":9092,"jmx_port":-1,"timestamp":"1700000000000",\
                "endpoints":["OUTSIDE://[::1]:9093","INSIDE://first:9092"],\
                "listener_security_protocol_map":{"OUTSIDE":"SSL","INSIDE":"PLAINTEXT"},"features":{},"rack":"east"}""");
        assertThat(simulation.resultOf(registry.read(PATH)).orElseThrow().version())
                .isEqualTo(1);
        assertThat(live().get(0).info().endpoint("outside"))
                .contains(new Endpoint("OUTSIDE", new Address("::1", 9093), SecurityProtocol.SSL));

        simulation.resultOf(registration.close());
        simulation.runFor(1_000);
        assertThat(live()).isEmpty();
    }

    @Test
    void lostReplyIsNotTakenForAnotherBroker() {
        registry.loseNextReply(PATH);

        simulation.resultOf(registration.register());

        assertThat(simulation.monotonicMillis()).isZero();
        assertThat(live()).extracting(LiveBroker::epoch).containsExactly(registration.epoch());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void registersAgainAtOnceInANewSession(boolean serverKeepsTheOldOne) {
        simulation.resultOf(registration.register());
        long first = registration.epoch();

        if (serverKeepsTheOldOne) {
            registry.abandonSession();
        } else {
            registry.expireSession();
        }
        simulation.runReady();
        long second = registration.epoch();
        simulation.runFor(60_000);

        assertThat(second).isGreaterThan(first);
        assertThat(live()).extracting(LiveBroker::epoch).containsExactly(second);
    }

    @Test
    void restartAfterAKillWaitsForTheOldSession() {
        simulation.resultOf(registration.register());
        registry.cutOff();

        BrokerRegistration restarted = registration(zooKeeper.connect(), "first");
        simulation.resultOf(restarted.register());

        assertThat(simulation.monotonicMillis()).isEqualTo(MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);
        simulation.runFor(60_000);
        assertThat(live()).extracting(LiveBroker::epoch).containsExactly(restarted.epoch());
    }

    @Test
    void idOfALiveBrokerIsRefusedWithItsAddress() {
        simulation.resultOf(registration.register());
        BrokerRegistration twin = registration(zooKeeper.connect(), "second");

        assertThatThrownBy(() -> simulation.resultOf(twin.register()))
                .cause()
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("INSIDE://first:9092");
        assertThat(simulation.monotonicMillis()).isEqualTo(2 * MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);
        simulation.resultOf(twin.close());
        assertThat(live()).extracting(LiveBroker::epoch).containsExactly(registration.epoch());
    }

    @Test
    void generatedIdsLieAboveTheReservedOnesAndNeverRepeat() {
        var store = new BrokerStore(registry);

        assertThat(simulation.resultOf(store.generateId(1000))).isEqualTo(1001);
        assertThat(simulation.resultOf(store.generateId(1000))).isEqualTo(1002);
    }
}
