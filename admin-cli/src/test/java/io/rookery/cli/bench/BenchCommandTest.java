package io.rookery.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedCluster.class)
class BenchCommandTest {
    @Test
    void readsBackWhatItWroteAndRemovesItsTopic(Cli cli) {
        Cli.Result run = cli.run("bench --rate 200 --record-size 64 --producers 2 --seconds 1 --warm-up 0 --json");

        JsonNode figures = run.json();
        assertThat(figures.get("unread").asLong()).isZero();
        assertThat(figures.get("latencies").findValuesAsText("until")).containsExactly("acknowledged", "read");
        assertThat(figures.at("/latencies/1/max_ms").asDouble()).isPositive();
        assertThat(run.errors()).startsWith("1 of 1 s: ");
        cli.eventually("topic list", topics -> assertThat(topics.toString()).doesNotContain("rookery-bench"));
    }

    @Test
    void leavesItsRecordsInANamedTopic(Cli cli) {
        cli.createTopic("benched --partitions 1");

        String report = cli.ok("bench --topic benched --rate 50 --acks 1 --seconds 1 --warm-up 0 --write-only");

        assertThat(report).contains("records/s", "acknowledged").doesNotContain("read");
        assertThat(cli.ok("consume benched --from-beginning --max-messages 1")).isNotEmpty();
    }

    @Test
    void aRefusedWriteEndsTheRun(Cli cli) {
        cli.createTopic("benched-small --config max.message.bytes=500");

        assertThat(cli.run("bench --topic benched-small --rate 1 --seconds 600").complaint())
                .contains("Cannot run the load on 'benched-small'", "max.message.bytes");
    }

    @ParameterizedTest
    @CsvSource({
        "--acks 2, --acks is '2'",
        "--record-size 3, at least 16",
        "--rate 0, at least 1",
        "--topic t --partitions 2, shape a new topic"
    })
    void wrongOptionsAreNamed(String options, String complaint, Cli cli) {
        Cli.Result run = cli.run("bench " + options);

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.errors()).contains(complaint);
    }
}
