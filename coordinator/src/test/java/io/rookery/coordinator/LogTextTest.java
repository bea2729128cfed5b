package io.rookery.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogTextTest {
    @Test
    void aNameStaysOnOneShortLine() {
        assertThat(LogText.quote("a\nERROR \u001b[31mb")).isEqualTo("'a?ERROR ?[31mb'");
        assertThat(LogText.quote("x".repeat(30_000))).hasSize(260);
    }
}
