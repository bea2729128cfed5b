package io.rookery.healing.leader;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTimeTest {
    private final RecoveryTime recovery = new RecoveryTime(1000);

    @Test
    void failedCheckStartsTheTimeAgain() {
        recovery.onImpaired(0);

        assertThat(List.of(
                        recovery.onCheck(true, 0),
                        recovery.onCheck(false, 900),
                        recovery.onCheck(true, 1000),
                        recovery.onCheck(true, 1999),
                        recovery.onCheck(true, 2000)))
                .containsExactly(false, false, false, false, true);
    }

    @Test
    void relapsesDoubleItUpToALimitAndTenGoodMinutesUndoThat() {
        List<Long> times = new ArrayList<>();
        long now = 0;
        for (int relapse = 0; relapse < 7; relapse++) {
            recovery.onImpaired(now);
            times.add(recovery.millis() / 1000);
            recovery.onCheck(true, now);
            now += recovery.millis();
            recovery.onCheck(true, now);
        }
        recovery.onImpaired(now + 600_000);

        assertThat(times).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 32L);
        assertThat(recovery.millis()).isEqualTo(1000);
    }
}
