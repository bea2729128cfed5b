package io.rookery.cli.heal;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
@Timeout(120)
class HealCommandsTest {
    private final Cli cli;

    HealCommandsTest(Cli cli) {
        this.cli = cli;
    }

    @Test
    void aPauseShowsWithItsReasonUntilItIsEnded() {
        assertThat(cli.ok("heal status")).startsWith("Nothing needs healing.");

        cli.ok("heal pause --reason rewiring");
        try {
            assertThat(cli.ok("heal status")).startsWith("Rebuilding and balancing are paused (rewiring).");
            assertThat(cli.json("heal status").get("pause_reason").asText()).isEqualTo("rewiring");
        } finally {
            assertThat(cli.json("heal resume").get("paused").asBoolean()).isFalse();
        }
        assertThat(cli.json("heal status").get("paused").asBoolean()).isFalse();
    }

    @Test
    void aReasonIsOneShortLine() {
        assertThat(cli.run("heal pause --reason " + "x".repeat(201)).complaint())
                .contains("at most 200 characters");
        assertThat(cli.run("heal pause --reason a\nb").complaint()).contains("one line");
        assertThat(cli.json("heal status").get("paused").asBoolean()).isFalse();
    }
}
