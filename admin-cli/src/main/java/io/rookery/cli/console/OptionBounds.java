package io.rookery.cli.console;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Checks the numbers that options carry. */
public final class OptionBounds {
    private OptionBounds() {}

    public static void require(CommandSpec command, String option, long value, long least, long most) {
        if (value < least || value > most) {
            String allowed = value < least ? "at least " + least : "at most " + most;
            throw new ParameterException(
                    command.commandLine(), "%s is %d, but it must be %s".formatted(option, value, allowed));
        }
    }
}
