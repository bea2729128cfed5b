package io.rookery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the manual's reference page from the commands' own help, and fails while the committed page differs. */
class CommandPageTest {
    private static final Path PAGE = Path.of("../docs/reference/command.md");
    private static final List<String> SHARED = List.of("--bootstrap-server", "--command-config", "--help");
    private static final String INTRODUCTION = """
            # The `rookery` command

            <!-- CommandPageTest generates this page from the commands in io.rookery.cli. -->

            Apart from `cluster`, `broker FILE` and `zookeeper`, which run servers, and `takeover`, `znodes` and `user set --broker-config`, which use ZooKeeper, the commands use only Kafka's protocol, so they also work on a Kafka cluster. Only `stray`, `scrub`, `heal` and `drain --undo` need Rookery brokers. [Operations](../operate/operations.md) shows them at work.

            | Exit code | Meaning |
            |---|---|
            | 0 | Success |
            | 1 | Failure, with one line on standard error; or `health` or `leaders elect` has found trouble |
            | 2 | Wrong use |

            Results go to standard output; progress, questions and warnings go to standard error. With `--json` a result is one JSON
            value on one line. A table becomes an array of objects whose fields are its headings (`IN-SYNC` is `in_sync`), with
            sizes in bytes, and `null` or `[]` for `-`. A command that fails may print no result.

            Every command that talks to a cluster has these options:
            """;

    @Test
    void thePageIsCurrent() throws IOException {
        List<CommandSpec> commands = Cli.allCommands()
                .map(CommandLine::getCommandSpec)
                .filter(CommandPageTest::runs)
                .toList();
        CommandSpec client = commands.stream()
                .filter(command -> command.name().equals("health"))
                .findFirst()
                .orElseThrow();
        String page = INTRODUCTION
                + table(client.options().stream().filter(option -> SHARED.contains(option.longestName())))
                + "\n| Command | Purpose |\n|---|---|\n"
                + commands.stream().map(CommandPageTest::link).collect(Collectors.joining())
                + commands.stream().map(CommandPageTest::section).collect(Collectors.joining());
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page);
        }

        assertThat(PAGE)
                .as("docs/reference/command.md; to rewrite it, run this test with -Dregenerate=true")
                .usingCharset(UTF_8)
                .hasContent(page);
    }

    private static boolean runs(CommandSpec command) {
        return command.userObject() instanceof Runnable || command.userObject() instanceof Callable;
    }

    private static String name(CommandSpec command) {
        return command.qualifiedName().substring("rookery ".length());
    }

    private static String link(CommandSpec command) {
        return "| [`%s`](#%s) | %s |\n"
                .formatted(
                        name(command),
                        name(command).replace(' ', '-'),
                        prose(command.usageMessage().header()));
    }

    private static String section(CommandSpec command) {
        var help = command.usageMessage();
        return "\n## %s\n\n%s\n\n```sh\n%s```\n%s"
                .formatted(
                        name(command),
                        (prose(help.header()) + " " + prose(help.description())).strip(),
                        Stream.of(help.footer())
                                .skip(1)
                                .map(example -> example.strip() + "\n")
                                .collect(Collectors.joining()),
                        table(Stream.concat(
                                command.positionalParameters().stream(),
                                command.options().stream().filter(option -> !SHARED.contains(option.longestName())))));
    }

    private static String table(Stream<? extends ArgSpec> arguments) {
        String rows = arguments
                .map(argument -> "| `%s` | %s |\n".formatted(form(argument), meaning(argument)))
                .collect(Collectors.joining());
        return rows.isEmpty() ? "" : "\n| Argument | Meaning |\n|---|---|\n" + rows;
    }

    private static String form(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            String value = option.arity().max() == 0
                    ? ""
                    : " " + option.paramLabel() + (option.splitRegex().isEmpty() ? "" : ",...");
            return String.join(", ", option.names()) + value;
        }
        String label = argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
        return argument.required() ? label : "[" + label + "]";
    }

    private static String meaning(ArgSpec argument) {
        String text = prose(argument.description());
        if (argument.group() != null) {
            return text + " Give one of these " + argument.group().args().size() + ".";
        }
        if (argument.command().usageMessage().showDefaultValues()) {
            return text + " Default: " + argument.initialValue();
        }
        return argument.isOption() && argument.required() ? text + " Required." : text;
    }

    private static String prose(String[] lines) {
        return String.join(" ", lines)
                .replaceAll("'(rookery [^']+)'", "`$1`")
                .replaceAll("(?<= )--[a-z-]+(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)", "`$0`");
    }
}
