package io.rookery.controller.state;

import static io.rookery.protocol.Impairment.CUT_OFF;
import static io.rookery.protocol.Impairment.DAMAGED;
import static io.rookery.protocol.Impairment.FULL_DISK;
import static io.rookery.protocol.Impairment.SLOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Impairment;
import io.rookery.registry.topics.PartitionState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Broker 1 leads four replicas, whose minimum ISR is 2. */
class ImpairedElectionTest {
    private static final List<Integer> REPLICAS = List.of(1, 2, 3, 4);
    private static final ReplicaLogFacts FACTS = new ReplicaLogFacts(broker -> 0, leader -> 2, Map.of());
    private static final PartitionState WHOLE = state(REPLICAS, REPLICAS);

    @Test
    void replicasOnFullDisksLeaveTheIsrFromItsEndAsFarAsTheMinimumAllows() {
        assertThat(relieved(WHOLE, Map.of(1, FULL_DISK, 2, FULL_DISK, 4, FULL_DISK)))
                .contains("3 of [1, 3]");
        assertThat(relieved(WHOLE, Map.of(2, FULL_DISK))).contains("1 of [1, 3, 4]");
        assertThat(relieved(WHOLE, Map.of(1, FULL_DISK, 2, FULL_DISK, 3, FULL_DISK, 4, FULL_DISK)))
                .isEmpty();
    }

    @Test
    void theWorstLeavesTheIsrFirst() {
        assertThat(relieved(state(List.of(1, 2, 3), List.of(1, 2, 3)), Map.of(1, SLOW, 3, FULL_DISK)))
                .contains("2 of [2, 3]");
    }

    @Test
    void damagedReplicaHandsOverAndStaysInTheIsr() {
        assertThat(relieved(WHOLE, Map.of(1, DAMAGED, 2, DAMAGED))).contains("3 of [1, 2, 3, 4]");
        assertThat(relieved(WHOLE, Map.of(2, DAMAGED))).isEmpty();
        assertThat(relieved(state(List.of(1, 2), List.of(1, 2)), Map.of(1, DAMAGED, 2, DAMAGED)))
                .isEmpty();
    }

    @Test
    void damagedReplicaSucceedsADeadLeaderOnlyIfNoOtherCan() {
        var election = new Election(
                REPLICAS,
                broker -> broker == 1 ? ReplicaPhase.OFFLINE : ReplicaPhase.ONLINE,
                FACTS,
                new ReplicaImpairments(Map.of(2, Set.of(DAMAGED)), Map.of()),
                1);

        assertThat(election.next(WHOLE, false).orElseThrow().leader()).isEqualTo(3);
        assertThat(election.next(state(List.of(1, 2), List.of(1, 2)), false)
                        .orElseThrow()
                        .leader())
                .isEqualTo(2);
    }

    @Test
    void preferredElectionSkipsAnImpairedReplica() {
        PartitionState handedOver =
                election(Map.of(1, DAMAGED), Map.of()).relieve(WHOLE).orElseThrow();

        assertThat(election(Map.of(1, DAMAGED), Map.of()).preferred(handedOver)).isEmpty();
        assertThat(election(Map.of(), Map.of())
                        .preferred(handedOver)
                        .orElseThrow()
                        .leader())
                .isOne();
    }

    @Test
    void cutOffLeaderGivesWayOnlyToABrokerThatWasShownToBeWell() {
        assertThat(election(Map.of(1, CUT_OFF), Map.of(1, Set.of(3)))
                        .relieve(WHOLE)
                        .orElseThrow()
                        .leader())
                .isEqualTo(3);
        assertThat(election(Map.of(1, CUT_OFF), Map.of(1, Set.of())).relieve(WHOLE))
                .isEmpty();
    }

    @Test
    void cutOffLeaderThatHasShrunkItsIsrGivesWayToAReplicaWithEveryCommittedRecord() {
        assertThat(relieved(state(List.of(1), List.of(1, 3)), Map.of(1, CUT_OFF)))
                .contains("3 of [3]");
        assertThat(relieved(state(List.of(1), List.of(1)), Map.of(1, CUT_OFF))).isEmpty();
        assertThat(relieved(state(List.of(1), List.of(1, 3)), Map.of(1, FULL_DISK)))
                .isEmpty();
    }

    @Property(seed = "1")
    void reliefKeepsTheMinimumAndIsThenFinal(@ForAll @Size(4) List<Set<Impairment>> reasons) {
        Map<Integer, Set<Impairment>> byBroker = new HashMap<>();
        REPLICAS.forEach(broker -> byBroker.put(broker, reasons.get(broker - 1)));
        var election = new Election(
                REPLICAS, broker -> ReplicaPhase.ONLINE, FACTS, new ReplicaImpairments(byBroker, Map.of()), 1);

        PartitionState next = election.relieve(WHOLE).orElse(WHOLE);

        assertThat(next.isr()).contains(next.leader()).hasSizeGreaterThanOrEqualTo(2);
        assertThat(election.relieve(next)).isEmpty();
    }

    private static Optional<String> relieved(PartitionState state, Map<Integer, Impairment> reasons) {
        return election(reasons, Map.of()).relieve(state).map(next -> next.leader() + " of " + next.isr());
    }

    private static Election election(Map<Integer, Impairment> reasons, Map<Integer, Set<Integer>> wellPeers) {
        Map<Integer, Set<Impairment>> sets = new HashMap<>();
        reasons.forEach((broker, reason) -> sets.put(broker, Set.of(reason)));
        return new Election(REPLICAS, broker -> ReplicaPhase.ONLINE, FACTS, new ReplicaImpairments(sets, wellPeers), 1);
    }

    private static PartitionState state(List<Integer> isr, List<Integer> holders) {
        return new PartitionState(1, 0, isr, false, 1, 0, FACTS.eligibility(Map.of(), isr, holders, 2));
    }
}
