package io.rookery.cli.heal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.cli.console.Console;
import io.rookery.cli.scrub.DamageListing;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.protocol.message.DescribeHealingResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

class HealingViewTest {
    private static final DescribeHealingResponse.Step REBUILD = new DescribeHealingResponse.Step(
            0, "rebuild", "orders", 0, "started", List.of(4, 2, 3), List.of(1, 2, 3), 1 << 20, "broker 4 is gone");
    private static final HealingView BUSY = new HealingView(
            DescribeHealingResponse.builder()
                    .rebuildAfterMs(1_800_000)
                    .drainedBrokers(List.of(7))
                    .losses(List.of(
                            new DescribeHealingResponse.Loss(4, true, 12, 1_900_000),
                            new DescribeHealingResponse.Loss(5, false, 3, 60_000)))
                    .running(List.of(REBUILD))
                    .recent(List.of(REBUILD))
                    .holds(List.of(
                            new DescribeHealingResponse.Hold("rebuild", "There is no room.", 9, List.of("logs-1"))))
                    .impaired(List.of(
                            new DescribeHealingResponse.Impaired("logs", 2, 3, "damaged", "its log is damaged")))
                    .handovers(List.of(new DescribeHealingResponse.Handover(0, "logs", 2, 3, 1, "its log is damaged")))
                    .build(),
            new DamageListing(List.of(new DamageListing.Item(
                    new Node(3, "localhost", 9092),
                    new DescribeDamageResponse.Range(
                            "logs", 2, Uuid.ZERO, 10, 20, "no-good-copy", "no other replica has it")))));

    @Command
    private static final class Options {
        @Mixin
        Console console;
    }

    @Test
    void aPersonSeesEveryPartWithItsReasons() {
        assertThat(shown().replaceAll(" +", " "))
                .startsWith("Healing is on.")
                .contains(
                        "Drained brokers: 7.",
                        "4 gone 12 0:31:40 due",
                        "5 failed-directory 3 0:01:00 in 0:29:00",
                        "rebuild orders 0 4,2,3 1,2,3 1.0 MiB broker 4 is gone",
                        "The rebuild of 9 partitions, such as logs-1, is held back: There is no room.",
                        "rookery scrub skip logs --partition 2",
                        "logs 2 3 10 19 no-good-copy",
                        "logs 2 3 damaged its log is damaged",
                        "1970-01-01T00:00:00Z logs 2 3 1 its log is damaged");
    }

    @Test
    void aScriptGetsNumbers() throws IOException {
        JsonNode status = new ObjectMapper().readTree(shown("--json"));
        assertThat(status.fieldNames())
                .toIterable()
                .containsExactly(
                        "paused",
                        "pause_reason",
                        "drained",
                        "lost",
                        "running",
                        "held_back",
                        "impaired",
                        "damaged",
                        "handovers",
                        "recent");
        assertThat(status.at("/lost/1/due_in_ms").asLong()).isEqualTo(1_740_000);
        assertThat(status.at("/running/0/throttle").asLong()).isEqualTo(1 << 20);
    }

    private static String shown(String... arguments) {
        var options = new Options();
        var output = new StringWriter();
        new CommandLine(options).setOut(new PrintWriter(output, true)).parseArgs(arguments);
        BUSY.show(options.console);
        return output.toString();
    }
}
