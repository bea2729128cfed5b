package io.rookery.cli.console;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Standard input and output as bytes, and who is at their other ends.
 *
 * @param terminal whether the output is a terminal
 * @param interactive whether somebody can see a question on standard error, and answer it
 */
public record StandardStreams(InputStream input, OutputStream output, boolean terminal, boolean interactive) {
    /** The root command, which has the streams for all below it. */
    public interface Owner {
        StandardStreams streams();
    }

    /** Java 17 cannot tell whether one stream alone is a terminal, so the launcher does. */
    public static StandardStreams standard() {
        return new StandardStreams(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                Boolean.getBoolean("rookery.terminal"),
                Boolean.getBoolean("rookery.interactive"));
    }

    public static StandardStreams of(CommandSpec command) {
        return ((Owner) command.root().userObject()).streams();
    }
}
