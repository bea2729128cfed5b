package io.rookery.replication.follower;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FetchBackoffTest {
    private final FetchBackoff backoff = new FetchBackoff(40);

    @Test
    void pausesGrowByAQuarterUpToTheLimit() {
        assertThat(LongStream.generate(backoff::nextMillis).limit(9))
                .containsExactly(5L, 10L, 15L, 20L, 25L, 31L, 38L, 40L, 40L);
    }

    @Test
    void onlyTheFirstPauseOfFullLengthIsReported() {
        List<Long> reported = new ArrayList<>();
        for (int failures = 0; failures < 20; failures++) {
            boolean reports = backoff.isAboutToPeak();
            long pause = backoff.nextMillis();
            if (reports) {
                reported.add(pause);
            }
        }

        assertThat(reported).containsExactly(40L);
    }

    @Test
    void aSuccessStartsItOver() {
        backoff.nextMillis();
        backoff.nextMillis();

        backoff.reset();

        assertThat(backoff.nextMillis()).isEqualTo(5);
    }
}
