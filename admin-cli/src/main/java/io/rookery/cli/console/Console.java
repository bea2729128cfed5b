package io.rookery.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * How a command answers: results on standard output, for people or as one JSON value, and the rest on standard error.
 */
public final class Console {
    private static final String CLEAR_LINE = "\r\033[K";

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(names = "--json", description = "Print the result as JSON.")
    boolean json;

    private boolean progressShowing;

    public void show(Table table) {
        show(table, table);
    }

    /** Prints the first argument for a script, or the others for a person: sentences and tables. */
    public void show(Object data, Object... paragraphs) {
        if (json) {
            endProgress();
            command.commandLine().getOut().println(Json.write(data));
        } else {
            tell(paragraphs);
        }
    }

    /** Prints sentences and tables that a script does not get. */
    public void tell(Object... paragraphs) {
        endProgress();
        PrintWriter out = command.commandLine().getOut();
        for (int i = 0; i < paragraphs.length && !json; i++) {
            if (i > 0) {
                out.println();
            }
            if (paragraphs[i] instanceof Table table) {
                table.print(out);
            } else {
                out.println(Printable.line(paragraphs[i].toString()));
            }
        }
    }

    public void note(String sentence) {
        endProgress();
        errors().println(Printable.line(sentence));
    }

    /** On a terminal, each of these lines replaces the one before. */
    public void progress(String line) {
        if (isInteractive()) {
            errors().append(CLEAR_LINE).append(line).flush();
            progressShowing = true;
        } else {
            note(line);
        }
    }

    public void endProgress() {
        if (progressShowing) {
            errors().append(CLEAR_LINE).flush();
            progressShowing = false;
        }
    }

    public boolean isInteractive() {
        return StandardStreams.of(command).interactive();
    }

    /** Whether the answer is yes. */
    public boolean ask(String question) {
        errors().append(question).append(" [y/N] ").flush();
        try {
            String answer = new BufferedReader(
                            new InputStreamReader(StandardStreams.of(command).input(), UTF_8))
                    .readLine();
            return answer != null && answer.strip().matches("(?i)y|yes");
        } catch (IOException e) {
            throw new CommandException("Cannot read the answer: " + e.getMessage() + ". --yes skips the question.", e);
        }
    }

    /** A mistake in the arguments that picocli cannot see. The message has no full stop. */
    public ParameterException wrongUse(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    private PrintWriter errors() {
        return command.commandLine().getErr();
    }
}
