package io.rookery.cli.user;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.TextFile;
import io.rookery.runtime.SecretPlaceholders;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Where a password comes from. It is never an argument, which any user of the machine could read. */
final class PasswordOptions {
    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "A file whose one line is the password; /dev/stdin will do.")
    Optional<Path> file = Optional.empty();

    @Option(
            names = "--password-env",
            paramLabel = "VARIABLE",
            description = "An environment variable that holds the password.")
    Optional<String> variable = Optional.empty();

    String read(Console console) {
        if (file.isPresent() && variable.isPresent()) {
            throw console.wrongUse("Give either --password-file or --password-env");
        }
        String password = file.map(path -> TextFile.read(path, "the password").replaceFirst("[\r\n]+\\z", ""))
                .or(() -> variable.map(PasswordOptions::fromEnvironment))
                .orElseGet(() -> prompt(console));
        // Kafka's clients could never send a second line, and a stray space would lock the user out unseen.
        if (password.isEmpty() || password.lines().count() > 1 || !password.equals(password.strip())) {
            throw new CommandException(
                    "A password must be one line that is not empty, and neither starts nor ends with a space.");
        }
        SecretPlaceholders.objection("The password", password).ifPresent(objection -> {
            throw new CommandException(objection);
        });
        return password;
    }

    private static String fromEnvironment(String variable) {
        return Optional.ofNullable(System.getenv(variable))
                .orElseThrow(
                        () -> new CommandException(
                                "The variable that --password-env names is not set. Export it, and give its name without a $."));
    }

    @SuppressWarnings("SystemConsoleNull") // Where Java always has a console, the launcher tells if it is a terminal.
    private static String prompt(Console console) {
        var terminal = System.console();
        if (terminal == null || !console.isInteractive()) {
            throw console.wrongUse(
                    "There is no terminal to ask for the password. Give --password-file or --password-env");
        }
        char[] first = terminal.readPassword("Password: ");
        if (first == null || !Arrays.equals(first, terminal.readPassword("Once more: "))) {
            throw new CommandException("The two passwords differ. Nothing was changed.");
        }
        return new String(first);
    }
}
