package io.rookery.controller.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.topics.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class ElectionTest {
    private static final List<Integer> REPLICAS = List.of(0, 1, 2, 3);

    private static final ReplicaLogFacts ALL_INTACT = new ReplicaLogFacts(broker -> 0, leader -> 1, Map.of());

    record Situation(List<ReplicaPhase> phases, PartitionState state) {
        ReplicaPhase phase(int broker) {
            return broker < 0 ? ReplicaPhase.OFFLINE : phases.get(broker);
        }

        Optional<PartitionState> next(boolean allowUnclean) {
            return new Election(REPLICAS, this::phase, ALL_INTACT, ReplicaImpairments.NONE, 9)
                    .next(state, allowUnclean);
        }

        PartitionState outcome(boolean allowUnclean) {
            return next(allowUnclean).orElse(state);
        }
    }

    @Provide
    Arbitrary<Situation> situations() {
        var phases =
                Arbitraries.of(ReplicaPhase.ONLINE, ReplicaPhase.RETURNING, ReplicaPhase.LEAVING, ReplicaPhase.OFFLINE);
        var isrs = Arbitraries.of(REPLICAS).list().uniqueElements().ofMinSize(1);
        return Combinators.combine(phases.list().ofSize(4), isrs, Arbitraries.of(true, false))
                .as((phase, isr, led) -> new Situation(
                        phase,
                        new PartitionState(
                                led ? isr.get(0) : -1,
                                5,
                                isr,
                                false,
                                1,
                                7,
                                ALL_INTACT.eligibility(Map.of(), isr, isr, 1))));
    }

    @Property(seed = "1")
    void cleanElectionStaysInsideTheIsrAndNeverEmptiesIt(@ForAll("situations") Situation situation) {
        PartitionState outcome = situation.outcome(false);

        assertThat(outcome.isr()).isNotEmpty().isSubsetOf(situation.state().isr());
        if (outcome.hasLeader()) {
            assertThat(outcome.isr())
                    .contains(outcome.leader())
                    .noneMatch(member -> situation.phase(member) == ReplicaPhase.OFFLINE);
        } else {
            assertThat(situation.state().isr())
                    .map(situation::phase)
                    .doesNotContain(ReplicaPhase.ONLINE, ReplicaPhase.RETURNING);
        }
    }

    @Property(seed = "2")
    void replicaThatStayedUpIsTrustedOverAnyOther(@ForAll("situations") Situation situation) {
        List<Integer> stayedUp = situation.state().isr().stream()
                .filter(member -> situation.phase(member) == ReplicaPhase.ONLINE)
                .toList();

        if (!stayedUp.isEmpty()) {
            assertThat(situation.outcome(true).isr()).isEqualTo(stayedUp);
        }
        if (stayedUp.contains(situation.state().leader())) {
            assertThat(situation.outcome(true).leader())
                    .isEqualTo(situation.state().leader());
        }
    }

    @Property(seed = "3")
    void uncleanElectionIsALastResortAndSaysSo(@ForAll("situations") Situation situation) {
        PartitionState unclean = situation.outcome(true);

        if (!unclean.equals(situation.outcome(false))) {
            assertThat(situation.outcome(false).hasLeader()).isFalse();
            assertThat(unclean.recovering()).isTrue();
            assertThat(unclean.isr()).containsExactly(unclean.leader());
        }
    }

    @Property(seed = "4")
    void changeRaisesBothEpochsAndIsThenFinal(@ForAll("situations") Situation situation, @ForAll boolean allowUnclean) {
        situation.next(allowUnclean).ifPresent(next -> {
            assertThat(List.of(next.leaderEpoch(), next.partitionEpoch(), next.controllerEpoch()))
                    .containsExactly(6, 8, 9);
            List<ReplicaPhase> settled = situation.phases().stream()
                    .map(phase -> phase == ReplicaPhase.RETURNING ? ReplicaPhase.ONLINE : phase)
                    .toList();
            assertThat(new Situation(settled, next).next(allowUnclean)).isEmpty();
        });
    }
}
