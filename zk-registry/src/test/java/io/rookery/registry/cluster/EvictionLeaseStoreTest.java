package io.rookery.registry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.EvictionLeaseStore.Challenge;
import io.rookery.registry.cluster.EvictionLeaseStore.Verdict;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.StartupException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EvictionLeaseStoreTest {
    private static final int SUSPECT = 7;
    private static final int ANSWER_MILLIS = 1000;

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final MemoryRegistry suspect = zooKeeper.connect();
    private final MemoryRegistry accuser = zooKeeper.connect();
    private final EvictionLeaseStore leases = new EvictionLeaseStore(accuser);
    private final BrokerRegistration registration = registration(suspect, "/data");

    @BeforeEach
    void register() {
        simulation.resultOf(new ClusterStore(suspect).createBasePaths());
        simulation.resultOf(registration.register());
        simulation.runReady();
    }

    @Test
    void anAnswerVoidsTheChallenge() {
        long epoch = registration.epoch();

        assertThat(evict(challenge())).isEqualTo(Verdict.ANSWERED);
        assertThat(registeredEpochs()).containsExactly(epoch);
    }

    @Test
    void accusersShareAChallengeAndOnlyOneEvicts() {
        suspect.cutOff();
        Challenge first = challenge();
        Challenge second = challenge();

        assertThat(evict(first)).isEqualTo(Verdict.EVICTED);
        assertThat(evict(second)).isEqualTo(Verdict.ALREADY_GONE);
        assertThat(registeredEpochs()).isEmpty();
    }

    @Test
    void aLateEvictionSparesTheNextRegistration() {
        suspect.cutOff();
        Challenge challenge = challenge();
        evict(challenge);
        suspect.heal();
        simulation.runReady();
        long next = registration.epoch();

        assertThat(evict(challenge)).isEqualTo(Verdict.ALREADY_GONE);
        assertThat(registeredEpochs()).containsExactly(next);
    }

    @Test
    void theControllerNodeIsDeletedWithIt() {
        elect(suspect, SUSPECT);
        suspect.cutOff();

        evict(challenge());

        assertThat(zooKeeper.text(ZnodePaths.CONTROLLER)).isEmpty();
    }

    @Test
    void anotherBrokersControllerNodeIsLeftAlone() {
        elect(accuser, 8);
        suspect.cutOff();

        assertThat(evict(challenge())).isEqualTo(Verdict.EVICTED);
        assertThat(zooKeeper.text(ZnodePaths.CONTROLLER)).isPresent();
    }

    @Test
    void aRestartOnTheSameDirectoryEvictsItsPredecessor() {
        suspect.cutOff();
        BrokerRegistration restarted = registration(zooKeeper.connect(), "/data");

        simulation.resultOf(restarted.register());

        assertThat(simulation.monotonicMillis()).isEqualTo(ANSWER_MILLIS);
        assertThat(registeredEpochs()).containsExactly(restarted.epoch());
    }

    @Test
    void aStartOnAnotherDirectoryWaitsForTheSession() {
        suspect.cutOff();

        simulation.resultOf(registration(zooKeeper.connect(), "/other").register());

        assertThat(simulation.monotonicMillis()).isEqualTo(MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);
    }

    @Test
    void aTwinWithTheSamePathOnAnotherMachineCannotEvictALiveBroker() {
        long epoch = registration.epoch();
        BrokerRegistration twin = registration(zooKeeper.connect(), "/data");

        assertThatThrownBy(() -> simulation.resultOf(twin.register())).hasCauseInstanceOf(StartupException.class);
        assertThat(registeredEpochs()).containsExactly(epoch);
    }

    private BrokerRegistration registration(MemoryRegistry client, String directory) {
        var endpoint = new Endpoint("PLAINTEXT", new Address("host", 9092), SecurityProtocol.PLAINTEXT);
        var rookery = new RookeryInfo("1.0", directory, new LogDurability(MinimumIsr.of(1), LogDurability.NOW));
        return new BrokerRegistration(
                client,
                simulation.newScheduler(),
                simulation,
                new BrokerInfo(SUSPECT, List.of(endpoint), Optional.empty(), Optional.of(rookery)),
                Optional.of(LeaseConfig.builder()
                        .random(simulation.random())
                        .answerMillis(ANSWER_MILLIS)
                        .noticeMillis(ANSWER_MILLIS)
                        .build()));
    }

    private void elect(MemoryRegistry client, int brokerId) {
        simulation.resultOf(client.write(List.of(
                ZnodeOperation.create(ZnodePaths.CONTROLLER_EPOCH, "1"),
                ZnodeOperation.createEphemeral(
                        ZnodePaths.CONTROLLER, "{\"version\":2,\"brokerid\":" + brokerId + "}"))));
    }

    private Challenge challenge() {
        EvictionLease lease = simulation.resultOf(leases.list(() -> {})).get(0);
        Challenge challenge = simulation.resultOf(leases.challenge(lease, 8)).orElseThrow();
        simulation.runReady();
        return challenge;
    }

    private Verdict evict(Challenge challenge) {
        return simulation.resultOf(leases.evict(challenge));
    }

    private List<Long> registeredEpochs() {
        return simulation.resultOf(new BrokerStore(accuser).readLive(null)).stream()
                .map(LiveBroker::epoch)
                .toList();
    }
}
