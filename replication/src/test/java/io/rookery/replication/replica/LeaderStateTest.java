package io.rookery.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.LeaderState.FollowerStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeaderStateTest {
    private static final long MAX_LAG = 10_000;

    @Test
    void nothingIsReplicatedUntilEveryMemberHasFetched() {
        LeaderState leader = leading(100, 1, 2, 3);
        fetch(leader, 2, 100, 100, 0);
        assertThat(leader.replicatedOffset(100, 0)).isEqualTo(-1);

        fetch(leader, 3, 70, 100, 0);
        assertThat(leader.replicatedOffset(100, 0)).isEqualTo(70);
    }

    @Test
    void joiningNeedsTheStartOfTheTermAsWellAsTheHighWatermark() {
        LeaderState leader = leading(100, 1, 2);

        assertThat(leader.fetched(at(3, 90), 100, 50, 0)).isEqualTo(FollowerStatus.OUT_OF_SYNC);
        assertThat(leader.fetched(at(3, 100), 100, 50, 1)).isEqualTo(FollowerStatus.MAY_JOIN);
    }

    @Test
    void aProposedMemberIsAwaitedUntilItIsRefused() {
        LeaderState leader = leading(0, 1);
        fetch(leader, 2, 10, 10, 0);
        leader.proposeJoining(2, 0);
        assertThat(leader.replicatedOffset(20, 0)).isEqualTo(10);

        leader.proposalRefused(0);
        assertThat(leader.replicatedOffset(20, 0)).isEqualTo(20);
    }

    @Test
    void aStoredIsrLeavesSomebodyOutIfItLacksAMemberOrAProposedOne() {
        LeaderState leader = leading(0, 1, 2);
        fetch(leader, 3, 0, 0, 0);
        leader.proposeJoining(3, 0);

        assertThat(leader.isInSyncOrProposed(3)).isTrue();
        assertThat(leader.isOnlyExtendedBy(List.of(1, 2, 3))).isTrue();
        assertThat(leader.isOnlyExtendedBy(List.of(1, 2))).isFalse();
        assertThat(leader.isOnlyExtendedBy(List.of(1, 3))).isFalse();
    }

    @Test
    void aMemberProposedForRemovalIsAwaitedUntilThatIsStored() {
        LeaderState leader = leading(0, 1, 2);
        fetch(leader, 2, 5, 10, 0);

        assertThat(leader.proposeDroppingLaggards(10, MAX_LAG, MAX_LAG + 1))
                .contains(List.of(new IsrProposal.Member(1, -1)));
        assertThat(leader.replicatedOffset(10, MAX_LAG + 1)).isEqualTo(5);

        leader.adopt(List.of(1), 1, MAX_LAG + 1);
        assertThat(leader.replicatedOffset(10, MAX_LAG + 1)).isEqualTo(10);
    }

    @Test
    void oneProposalIsInFlightAtATimeAndCarriesTheBrokerEpochs() {
        LeaderState leader = leading(0, 1);
        fetch(leader, 2, 0, 0, 0);
        fetch(leader, 3, 0, 0, 0);

        assertThat(leader.proposeJoining(2, 0))
                .contains(List.of(new IsrProposal.Member(1, -1), new IsrProposal.Member(2, 200)));
        assertThat(leader.proposeJoining(3, 0)).isEmpty();
    }

    @Test
    void aFollowerThatIsAlwaysOneFetchBehindStaysInSync() {
        LeaderState leader = leading(0, 1, 2);
        for (int second = 0; second < 60; second++) {
            fetch(leader, 2, second, second + 1, second * 1000L);
            assertThat(leader.proposeDroppingLaggards(second + 1, MAX_LAG, second * 1000L))
                    .isEmpty();
        }
    }

    @Test
    void lagOnAnIdlePartitionCountsFromTheNextAppend() {
        LeaderState leader = leading(0, 1, 2);
        fetch(leader, 2, 0, 0, 0);
        long muchLater = 100 * MAX_LAG;
        assertThat(leader.proposeDroppingLaggards(0, MAX_LAG, muchLater)).isEmpty();

        leader.appendedAt(0, muchLater);
        assertThat(leader.proposeDroppingLaggards(1, MAX_LAG, muchLater + MAX_LAG))
                .isEmpty();
        assertThat(leader.proposeDroppingLaggards(1, MAX_LAG, muchLater + MAX_LAG + 1))
                .isPresent();
    }

    @Test
    void theHighWatermarkWaitsBrieflyForAFollowerThatKeepsPace() {
        LeaderState leader = leading(0, 1);
        leader.fetched(at(2, 0), 10, 10, 0);

        assertThat(leader.fetched(at(2, 10), 20, 20, 1)).isEqualTo(FollowerStatus.ABOUT_TO_JOIN);
        assertThat(leader.replicatedOffset(30, 2)).isEqualTo(10);
        assertThat(leader.replicatedOffset(30, 1 + LeaderState.JOIN_GRACE_MILLIS))
                .isEqualTo(30);
    }

    @Test
    void theMinimumIsCappedAtTheNumberOfReplicas() {
        assertThat(leading(0, 1, 2, 3).isBelow(MinimumIsr.of(5))).isFalse();
        assertThat(leading(0, 1, 2).isBelow(MinimumIsr.of(5))).isTrue();
    }

    @Test
    void aReassignmentDoesNotRaiseTheCap() {
        var moving = new LeaderAndIsr(
                new TopicPartition("orders", 0),
                Uuid.ZERO,
                new LeaderAndEpoch(1, 4),
                0,
                List.of(2, 1),
                List.of(2),
                List.of(),
                List.of(1),
                1);

        assertThat(new LeaderState(moving, 0, 0).isBelow(MinimumIsr.of(2))).isFalse();
    }

    private static LeaderState leading(long startOffset, Integer... isr) {
        return new LeaderState(
                new LeaderAndIsr(
                        new TopicPartition("orders", 0),
                        Uuid.ZERO,
                        new LeaderAndEpoch(1, 4),
                        0,
                        List.of(1, 2, 3),
                        List.of(),
                        List.of(),
                        List.of(isr),
                        1),
                startOffset,
                0);
    }

    private static void fetch(LeaderState leader, int follower, long offset, long logEnd, long nowMillis) {
        leader.fetched(at(follower, offset), logEnd, 0, nowMillis);
    }

    private static FollowerPosition at(int follower, long offset) {
        return new FollowerPosition(follower, follower * 100L, 0, offset);
    }
}
