package io.rookery.cli;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Printable;
import io.rookery.healing.plan.PlanRefusedException;
import io.rookery.registry.RegistryException;
import io.rookery.runtime.StartupException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns what a command throws into one line and an exit code. Only a fault of ours gets a stack trace. */
final class CommandFailureHandler {
    private CommandFailureHandler() {}

    static int reportWrongUse(ParameterException mistake, String[] arguments) {
        CommandLine command = mistake.getCommandLine();
        if (!(command.getCommand() instanceof Callable)
                && !command.getSubcommands().isEmpty()
                && command.getUnmatchedArguments().isEmpty()) {
            command.usage(command.getErr());
            return ExitCode.USAGE;
        }
        String guess = mistake instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getSuggestions().isEmpty()
                ? " Did you mean " + unmatched.getSuggestions().get(0) + "?"
                : "";
        print(
                command,
                "%s.%s See '%s --help'."
                        .formatted(
                                String.valueOf(mistake.getMessage()).replaceFirst("^Error: ", ""),
                                guess,
                                command.getCommandSpec().qualifiedName()));
        return ExitCode.USAGE;
    }

    static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof CommandException
                || failure instanceof PlanRefusedException
                || failure instanceof StartupException
                || failure instanceof RegistryException)) {
            throw failure;
        }
        print(command, String.valueOf(failure.getMessage()));
        return ExitCode.SOFTWARE;
    }

    private static void print(CommandLine command, String message) {
        command.getErr().println("rookery: " + Printable.line(message));
    }
}
