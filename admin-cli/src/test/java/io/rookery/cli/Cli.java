package io.rookery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.cli.console.StandardStreams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Runs the command in this JVM. Arguments are separated by spaces. */
public record Cli(List<String> everyTime, byte[] input, boolean interactive) {
    public record Result(int exitCode, String output, String errors) {
        public String result() {
            assertThat(exitCode).as(errors).isZero();
            return output;
        }

        public JsonNode json() {
            try {
                return new ObjectMapper()
                        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                        .readTree(result());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** The last line of a failure. */
        public String complaint() {
            assertThat(exitCode).as(errors).isEqualTo(1);
            String last = errors.lines().reduce("", (earlier, later) -> later);
            assertThat(last).startsWith("rookery: ");
            return last;
        }
    }

    public static Cli with(String... everyTime) {
        return new Cli(List.of(everyTime), new byte[0], false);
    }

    public Cli fed(String text) {
        return new Cli(everyTime, text.getBytes(UTF_8), false);
    }

    public Cli onATerminalAnswering(String answer) {
        return new Cli(everyTime, answer.getBytes(UTF_8), true);
    }

    public Result run(String command) {
        String[] arguments = Stream.concat(Stream.of(command.strip().split(" ")), everyTime.stream())
                .toArray(String[]::new);
        var output = new ByteArrayOutputStream();
        var errors = new StringWriter();
        int exitCode = Rookery.commandLine(
                        new StandardStreams(new ByteArrayInputStream(input), output, interactive, interactive),
                        arguments)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setOut(new PrintWriter(output, true, UTF_8))
                .setErr(new PrintWriter(errors, true))
                .execute(arguments);
        return new Result(exitCode, output.toString(UTF_8), errors.toString());
    }

    public String ok(String command) {
        return run(command).result();
    }

    public JsonNode json(String command) {
        return run(command + " --json").json();
    }

    /** Brokers hear of a change a moment after the controller has answered. */
    public void eventually(String command, Consumer<JsonNode> check) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .pollInSameThread()
                .untilAsserted(() -> check.accept(json(command)));
    }

    /** The name may be followed by options. Returns once every broker knows the topic. */
    public void createTopic(String nameAndOptions) {
        ok("topic create " + nameAndOptions);
        String name = nameAndOptions.split(" ")[0];
        eventually(
                "topic trim " + name + " --before start --dry-run",
                partitions -> assertThat(partitions).isNotEmpty());
    }

    /** Every command and verb, the root first. */
    static Stream<CommandLine> allCommands() {
        return withDescendants(Rookery.commandLine(StandardStreams.standard()));
    }

    private static Stream<CommandLine> withDescendants(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(Cli::withDescendants));
    }
}
