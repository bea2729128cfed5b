package io.rookery.healing.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Impairment;
import io.rookery.registry.handover.PeerCheck;
import io.rookery.registry.handover.PeerCheckAnswer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Broker 1 asks. Each link has the number of its six probes that came back. */
class PeerCheckResultTest {
    private static final Set<Integer> OTHERS = Set.of(2, 3, 4);

    @Test
    void askerIsAtFaultIfTwoPeersReachOthersButNotIt() {
        assertThat(result(2, answer(2, 0, Map.of(1, 0, 3, 6)), answer(3, 0, Map.of(1, 0, 2, 6)))
                        .linkFault())
                .contains(new PeerCheckResult.Finding(Impairment.CUT_OFF, Set.of(2, 3), Set.of(2, 3)));
        assertThat(result(2, answer(2, 0, Map.of(1, 1, 3, 6)), answer(3, 0, Map.of(1, 0, 2, 2)))
                        .linkFault())
                .contains(new PeerCheckResult.Finding(Impairment.SLOW, Set.of(2, 3), Set.of(2)));
    }

    @Test
    void onePeersWordIsNotEnough() {
        assertThat(result(2, answer(2, 0, Map.of(1, 0, 3, 6)), answer(3, 0, Map.of(1, 6, 2, 6)))
                        .linkFault())
                .isEmpty();
        assertThat(result(2, answer(2, 0, Map.of(1, 0, 3, 6)), answer(3, 0, Map.of(2, 6)))
                        .linkFault())
                .isEmpty();
    }

    @Test
    void peersThatTheControllerCannotReachTakeNothingOver() {
        PeerCheckAnswer[] island = {
            answer(2, 6, Map.of(1, 0, 3, 6, 4, 0)),
            answer(3, 6, Map.of(1, 0, 2, 6, 4, 0)),
            answer(4, 0, Map.of(1, 6, 2, 0, 3, 0))
        };

        assertThat(List.of(result(4, island), result(1, island))).allSatisfy(result -> {
            assertThat(result.linkFault()).isEmpty();
            assertThat(result.diskFault(OTHERS)).isEmpty();
        });
    }

    @Test
    void stalledDiskIsAFaultOnlyBesideAGoodOne() {
        assertThat(result(2, answer(2, 6, Map.of()), answer(3, 3, Map.of(2, 6))).diskFault(OTHERS))
                .contains(new PeerCheckResult.Finding(Impairment.SLOW, OTHERS, Set.of(2)));
        assertThat(result(2, answer(2, 3, Map.of()), answer(3, 0, Map.of(2, 6))).diskFault(OTHERS))
                .isEmpty();
    }

    @Property(seed = "1")
    void slownessThatAllHaveIsNoFaultAndNoBarToRecovery(
            @ForAll @IntRange(max = 6) int count, @ForAll @IntRange(min = 1, max = 3) int controller) {
        PeerCheckResult result = result(
                controller,
                answer(1, count, Map.of()),
                answer(2, count, Map.of(1, count, 3, count)),
                answer(3, count, Map.of(1, count, 2, count)));

        assertThat(result.linkFault()).isEmpty();
        assertThat(result.showsRecovery()).isEqualTo(count > 0);
    }

    @Test
    void askerOnTheEdgeIsNeitherAtFaultNorRecovered() {
        PeerCheckResult result =
                result(2, answer(1, 6, Map.of()), answer(2, 6, Map.of(1, 3, 3, 6)), answer(3, 6, Map.of(1, 3, 2, 6)));

        assertThat(result.linkFault()).isEmpty();
        assertThat(result.showsRecovery()).isFalse();
    }

    @Test
    void peerProbesAFewBrokersHoweverManyThereAre() {
        var check =
                new PeerCheck("check", 1, IntStream.rangeClosed(2, 100).boxed().toList(), 50, false, 250);

        assertThat(PeerCheckResult.targetsOf(99, check)).containsExactly(1, 50, 100, 2);
        assertThat(PeerCheckResult.targetsOf(1, check)).isEmpty();
    }

    private static PeerCheckAnswer answer(int broker, int disk, Map<Integer, Integer> links) {
        return new PeerCheckAnswer(broker, links, disk);
    }

    private static PeerCheckResult result(int controller, PeerCheckAnswer... answers) {
        return new PeerCheckResult(
                new PeerCheck("check", 1, List.of(2, 3, 4), controller, true, 250), List.of(answers));
    }
}
