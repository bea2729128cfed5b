package io.rookery.controller.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IsrChangeRequestTest {
    private static final PartitionState CURRENT =
            new PartitionState(1, 5, List.of(1, 2), false, 1, 7, LeaderEligibility.NONE);

    @ParameterizedTest
    @CsvSource({
        "1, 5, 7, 1 2 3, false, NONE",
        "1, 5, 7, 1, false, NONE",
        "1, 5, 6, 1 2, false, NONE",
        "1, 5, 6, 1, false, INVALID_UPDATE_VERSION",
        "1, 4, 7, 1 2, false, FENCED_LEADER_EPOCH",
        "1, 6, 7, 1, false, NOT_CONTROLLER",
        "1, 5, 8, 1, false, NOT_CONTROLLER",
        "2, 5, 7, 2, false, INVALID_REQUEST",
        "1, 5, 7, 2, false, INVALID_REQUEST",
        "1, 5, 7, 1 3 3, false, INVALID_REQUEST",
        "1, 5, 7, 1, true, INVALID_REQUEST",
        "1, 5, 7, 1 2 4, false, INELIGIBLE_REPLICA"
    })
    void judgesAProposal(
            int proposer, int leaderEpoch, int partitionEpoch, String isr, boolean recovering, ErrorCode verdict) {
        var proposal = new IsrChangeRequest(
                proposer,
                leaderEpoch,
                partitionEpoch,
                Stream.of(isr.split(" ")).map(Integer::valueOf).toList(),
                recovering);

        assertThat(proposal.check(CURRENT, broker -> broker == 3)).isEqualTo(verdict);
        assertThat(proposal.next(
                                CURRENT,
                                broker -> broker == 3,
                                new ReplicaLogFacts(broker -> 0, leader -> 1, Map.of()),
                                1)
                        .isPresent())
                .isEqualTo(verdict == ErrorCode.NONE && partitionEpoch == 7);
    }
}
