package io.rookery.cli.quota;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class QuotaCommandsTest {
    @Test
    void quotasAreSetListedAndUnset(Cli cli) {
        cli.ok("quota set --user alice --default-client-id --produce 10MB --fetch 1KiB --request-percent 12.5");
        cli.ok("quota unset --user alice --default-client-id --produce");

        assertThat(cli.json("quota list"))
                .hasToString(
                        "[{\"user\":\"alice\",\"client_id\":\"<default>\",\"produce\":null,\"fetch\":1024,\"request_percent\":12.5}]");
        assertThat(cli.json("quota unset --user alice --default-client-id")).isEmpty();
    }

    @Test
    void aQuotaThatCouldNotHoldIsRefused(Cli cli) {
        assertThat(cli.run("quota set --user bob --request-percent 0").complaint())
                .contains("above 0");
        assertThat(cli.run("quota set --user User:bob --produce 1MB").errors()).contains("without User:");
        assertThat(cli.run("quota set --produce 1MB").errors()).contains("Say whose");
    }
}
