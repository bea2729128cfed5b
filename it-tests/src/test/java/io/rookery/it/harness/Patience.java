package io.rookery.it.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The one limit on every wait. It is generous, as a test that passes never meets it, however busy the machine. */
public final class Patience {
    public static final Duration LIMIT = Duration.ofSeconds(90);

    private Patience() {}

    public static ConditionFactory waitFor(String what) {
        return Awaitility.await(what).atMost(LIMIT).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
    }
}
