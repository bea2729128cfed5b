package io.rookery.healing.failure;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChallengeReasonTest {
    private final FailoverConfig config = new FailoverConfig(1, "INTERNAL", 1500, 200, 6);

    @ParameterizedTest
    @CsvSource({"0, 1000", "9999, 1000", "10000, 2000", "50000, 6000", "200000, 6000"})
    void onlyASilentBrokerGetsMoreTimeInALargeCluster(long partitions, long answerMillis) {
        assertThat(ChallengeReason.SILENT.answerMillis(config, partitions)).isEqualTo(answerMillis);
        assertThat(ChallengeReason.REFUSES.answerMillis(config, partitions)).isEqualTo(200);
    }
}
