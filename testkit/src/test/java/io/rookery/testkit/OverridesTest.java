package io.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class OverridesTest {
    @Test
    void theKitSyncsOnlyIfATestAsksForIt() {
        String key = "rookery.flush.before.ack";

        assertThat(Overrides.of(1, Map.of())).containsEntry(key, "never");
        assertThat(Overrides.of(1, Map.of(key, "always"))).containsEntry(key, "always");
    }
}
