package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogThrottleTest {
    @Test
    void aFloodIsCutShortAndCounted() {
        List<String> lines = new ArrayList<>();
        var nowMillis = new AtomicLong();
        var throttle = new LogThrottle(lines::add, nowMillis::get);

        IntStream.range(0, 1000).forEach(i -> throttle.log("refused"));
        nowMillis.set(60_000);
        throttle.log("again");

        assertThat(lines)
                .hasSize(21)
                .endsWith(
                        "refused (more such lines are left out for up to a minute)",
                        "again (980 such lines were left out before this one)");
    }
}
