package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.EvictionLeaseStore;
import io.rookery.registry.cluster.LeaseConfig;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RegistrationCheckTest implements Clock {
    private static final int NOTICE_MILLIS = 200;

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final MemoryRegistry registry = zooKeeper.connect();
    private final BrokerRegistration registration = new BrokerRegistration(
            registry,
            simulation.newScheduler(),
            simulation,
            new BrokerInfo(1, List.of(), Optional.empty(), Optional.empty()),
            Optional.of(LeaseConfig.builder()
                    .random(simulation.random())
                    .answerMillis(1000)
                    .noticeMillis(NOTICE_MILLIS)
                    .build()));
    private final RegistrationCheck registrationCheck =
            new RegistrationCheck(registration, this, simulation.newScheduler());
    private long suspendedMillis;

    @Override
    public long wallMillis() {
        return simulation.wallMillis() + suspendedMillis;
    }

    @Override
    public long monotonicMillis() {
        return simulation.monotonicMillis();
    }

    @BeforeEach
    void becomeSure() {
        simulation.resultOf(new ClusterStore(registry).createBasePaths());
        simulation.resultOf(registration.register());
        giveRoles();
        simulation.resultOf(registrationCheck.whenSure());
    }

    @Test
    void aSteadyCallerIsAlwaysSure() {
        for (int step = 0; step < 200; step++) {
            assertThat(registrationCheck.isSure()).isTrue();
            simulation.runFor(10);
        }
    }

    @Test
    void timeDuringWhichTheMachineWasSuspendedCounts() {
        suspendedMillis = NOTICE_MILLIS;

        assertThat(registrationCheck.isSure()).isFalse();
    }

    @Test
    void anAnswerIsAsOldAsItsQuestion() {
        simulation.runFor(NOTICE_MILLIS);
        registry.cutOffReplies();
        registrationCheck.isSure();
        simulation.runFor(NOTICE_MILLIS);

        registry.heal();
        simulation.runReady();

        assertThat(registrationCheck.isSure()).isFalse();
    }

    @Test
    void aChallengeThatIsStillOpenConfirmsNothing() {
        var leases = new EvictionLeaseStore(zooKeeper.connect());
        registry.cutOff();
        simulation.resultOf(
                leases.challenge(simulation.resultOf(leases.list(() -> {})).get(0), 2));
        var confirmed = registration.confirm(false);

        registry.heal();

        assertThat(simulation.resultOf(confirmed)).isEqualTo(BrokerRegistration.NO_EPOCH);
    }

    @Test
    void aNewRegistrationDoesNotVouchForTheRolesOfTheOld() {
        registry.expireSession();
        simulation.runFor(NOTICE_MILLIS);
        var sure = registrationCheck.whenSure();
        simulation.runFor(5000);
        assertThat(sure).isNotDone();

        giveRoles();

        assertThat(sure).isCompleted();
    }

    @Test
    void aPreviewDoesNotVouchForTheRolesThatItLeavesOut() {
        registry.expireSession();
        simulation.runFor(5000);
        var sure = registrationCheck.whenSure();

        giveRoles(true);
        simulation.runFor(5000);

        assertThat(sure).isNotDone();
        giveRoles();
        assertThat(sure).isCompleted();
    }

    @Test
    void onlyTheFirstQuestionAfterALongSilenceGoesToTheQuorum() {
        List<List<ZnodeOperation>> writes = new ArrayList<>();
        registry.beforeWrite(writes::add);
        simulation.runFor(60_000);
        assertThat(writes).isEmpty();

        for (int step = 0; step < 5; step++) {
            simulation.resultOf(registrationCheck.whenSure());
            simulation.runFor(1000);
        }

        assertThat(writes).hasSize(1);
    }

    private void giveRoles() {
        giveRoles(false);
    }

    private void giveRoles(boolean asPreview) {
        registrationCheck
                .observing((caller, request) ->
                        completedFuture(LeaderAndIsrResponse.builder().build()))
                .handle(
                        null,
                        LeaderAndIsrRequest.builder()
                                .brokerEpoch(registration.epoch())
                                .isPreview(asPreview)
                                .build());
    }
}
