package io.rookery.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FollowerProgressTest {
    private final FollowerProgress follower = new FollowerProgress(2);

    @Test
    void aFollowerThatIsLevelNeverLags() {
        follower.fetched(at(10), 10, 0);

        assertThat(follower.lags(10, 1_000_000)).isFalse();
        assertThat(follower.lags(11, 1_000_000)).isTrue();
    }

    @Test
    void underSteadyWritesItIsCreditedWithItsPreviousFetch() {
        assertThat(follower.fetched(at(0), 10, 100)).isFalse();
        assertThat(follower.fetched(at(10), 20, 200)).isTrue();

        assertThat(follower.lags(20, 100)).isFalse();
        assertThat(follower.lags(20, 101)).isTrue();
    }

    @Test
    void fetchingWithoutKeepingPaceEarnsNothing() {
        follower.fetched(at(0), 10, 100);

        assertThat(follower.fetched(at(9), 20, 200)).isFalse();
        assertThat(follower.lags(20, 0)).isTrue();
    }

    private static FollowerPosition at(long endOffset) {
        return new FollowerPosition(2, 1, 0, endOffset);
    }
}
