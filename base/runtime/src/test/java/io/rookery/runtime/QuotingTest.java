package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QuotingTest {
    @Test
    void aNameStaysOnOneShortLine() {
        assertThat(Quoting.quote("a\nERROR \u001b[31mb")).isEqualTo("'a<U+000A>ERROR <U+001B>[31mb'");
        assertThat(Quoting.quote("x".repeat(30_000))).isEqualTo("'" + "x".repeat(200) + "...'");
    }
}
