package io.rookery.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class RookeryTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "broker",
                "cluster",
                "topic",
                "topic create",
                "topic list",
                "topic describe",
                "topic delete",
                "produce",
                "consume"
            })
    void everyCommandHasHelpWithAnExample(String command) {
        assertThat(run(command + " --help")).isZero();
        assertThat(out.toString()).contains("Usage: rookery " + command, "Example:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            topik                                   | Did you mean topic?
            topic create                            | See 'rookery topic create --help'.
            topic create a --partitions many        | 'many' is not an int
            topic create a --partitions 0           | --partitions is 0, but it must be at least 1
            topic create a --replication-factor 65539 | at most 32767
            topic list --bootstrap-server localhost | must be host:port
            topic list --bootstrap-server a:65536   | must be host:port
            consume a --max-messages -1             | at least 0
            cluster --brokers 0                     | --brokers is 0
            cluster --port 65534                    | at most 65533
            broker file --override broker.id        | KEY=VALUE
            """)
    void wrongUseIsOneLineAndExitCodeTwo(String command, String message) {
        assertThat(run(command)).isEqualTo(2);
        assertThat(err.toString().lines())
                .singleElement()
                .asString()
                .startsWith("rookery: ")
                .contains(message);
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void aNounWithoutAVerbListsItsVerbs() {
        assertThat(run("topic")).isEqualTo(2);
        assertThat(err.toString()).contains("create", "list", "describe", "delete");
    }

    @Test
    void aFailureIsOneLineAndExitCodeOne() {
        assertThat(run("broker no\nsuch.properties")).isEqualTo(1);
        assertThat(err.toString().lines())
                .containsExactly("rookery: Cannot read the settings in no\\nsuch.properties: there is no such file.");
    }

    @Test
    void onlyTheNamedCommandIsModelled() {
        assertThat(Rookery.commandLine("broker", "file").getSubcommands()).containsOnlyKeys("broker");
    }

    private int run(String command) {
        String[] arguments = command.strip().split(" ");
        return Rookery.commandLine(arguments)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
    }
}
