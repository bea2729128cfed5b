package io.rookery.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.console.StandardStreams;
import io.rookery.cli.server.BrokerCommand;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RookeryTest {
    private final Cli cli = Cli.with();

    static Stream<String> commands() {
        return Cli.allCommands()
                .map(command -> command.getCommandSpec().qualifiedName().replaceFirst("rookery ?", ""));
    }

    @Test
    void onlyAPlainBrokerStartGoesAroundTheParser() {
        assertThat(BrokerCommand.plainStart("broker", "a/server.properties")).contains(Path.of("a/server.properties"));
        assertThat(Stream.of("broker", "broker list", "broker --help", "broker a --override b=c", "topic a")
                        .map(line -> BrokerCommand.plainStart(line.split(" "))))
                .allMatch(Optional::isEmpty);
    }

    @Test
    void plainBrokerStartThatFailsHasTheUsualExitCode(@TempDir Path folder) {
        assertThat(Rookery.execute("broker", folder.resolve("missing").toString()))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelpWithAnExample(String command) {
        assertThat(cli.ok(command + " --help")).contains("Usage: rookery " + command, "Example:");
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
            broker                                  | settings file
            topic alter a                           | --config or --unset
            topic trim a --before 2026-01-31T09:00  | A time needs its zone
            topic trim a --before -1                | is not start, end, an offset
            config get                              | --topic
            config get --cluster --broker 1         | mutually exclusive
            config set --cluster a                  | KEY=VALUE
            leaders elect --unclean                 | needs --topic
            reassign start --topic a                | Give either --plan
            reassign cancel                         | Give one of --all
            drain 1 --throttle fast                 | is not a rate
            drain 1 --undo --dry-run                | --undo moves nothing
            rebalance --measure -1                  | must be 0 or more
            rebalance --throttle 50                 | Give it a unit
            consume a --group g --from 5            | --group cannot go with
            produce a --json --key-separator :      | --key-separator cannot
            """)
    void wrongUseIsOneLineAndExitCodeTwo(String command, String message) {
        Cli.Result result = cli.run(command);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.errors().lines())
                .singleElement()
                .asString()
                .startsWith("rookery: ")
                .contains(message);
        assertThat(result.output()).isEmpty();
    }

    @Test
    void aNounWithoutAVerbListsItsVerbs() {
        Cli.Result result = cli.run("topic");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.errors()).contains("create", "list", "describe", "delete");
    }

    @Test
    void aFailureIsOneLineAndExitCodeOne() {
        Cli.Result result = cli.run("broker no\nsuch.properties");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.errors().lines())
                .containsExactly("rookery: Cannot read the settings in no\\nsuch.properties: there is no such file.");
    }

    @Test
    void onlyTheNamedCommandIsModelled() {
        assertThat(Rookery.commandLine(StandardStreams.standard(), "broker", "file")
                        .getSubcommands())
                .containsOnlyKeys("broker");
    }

    @Test
    void completionKnowsEveryCommand() {
        assertThat(cli.ok("completion")).contains("_picocli_rookery_reassign_cancel", "--throttle", "complete -F");
    }
}
